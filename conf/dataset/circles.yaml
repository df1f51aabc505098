# One circle inside another.
name: circles
n_samples: 500
noise: 0.1
factor: 0.5  # inner radius over outer radius
random_state: null  # null: follow seed
