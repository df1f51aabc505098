# (gamma x'z + coef0)^degree
name: poly
gamma: scale # or auto, or a number
degree: 3
coef0: 1.0
