# Fit C and kernel.gamma as they are set.
name: none
