# Standard normal points in the plane, labelled by the sign of x1 - x2.
name: separable
n_samples: 30
random_state: null  # null: follow seed
