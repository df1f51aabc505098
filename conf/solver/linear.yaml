# For the linear kernel only.
name: linear
