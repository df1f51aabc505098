# Fit our model alone.
name: none
