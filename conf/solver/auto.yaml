# Whichever of smo and linear suits the problem.
name: auto
