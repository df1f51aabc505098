# tanh(gamma x'z + coef0). It is indefinite, so the problem has no single optimum.
name: sigmoid
gamma: scale # or auto, or a number
coef0: 0.0
# Unused, and accepted so that one sweep can cover several kernels.
degree: 3
