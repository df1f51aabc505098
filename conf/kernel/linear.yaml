# x'z
name: linear
# Unused, and accepted so that one sweep can cover several kernels.
gamma: scale
degree: 3
coef0: 0.0
