# exp(-gamma |x - z|^2)
name: rbf
gamma: scale # or auto, or a number
# Unused, and accepted so that one sweep can cover several kernels.
degree: 3
coef0: 0.0
