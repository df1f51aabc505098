# Two interleaved half circles.
name: moons
n_samples: 500
noise: 0.2
random_state: null  # null: follow seed
