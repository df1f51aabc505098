# Ascent on the dual, with a penalty for its equality constraint. The defaults converge.
name: gradient
step: null # null takes the exact step for each row
penalty: null # null suits it to the kernel
penalty_growth: 0.0
passes: null # null suits it to the problem's size
shuffle: true
multiplier: true
