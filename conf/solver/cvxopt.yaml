# The dual as a quadratic program. It holds the whole kernel matrix.
name: cvxopt
