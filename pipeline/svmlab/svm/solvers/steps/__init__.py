"""The steps that solvers are made of."""
