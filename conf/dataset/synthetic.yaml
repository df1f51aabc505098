# The arguments of scikit-learn's make_classification.
name: synthetic
n_samples: 1000
n_features: 10
n_informative: null  # null: all that are not redundant or repeated
n_redundant: 0
n_repeated: 0
n_classes: 2
n_clusters_per_class: 2
weights: null
flip_y: 0.01
class_sep: 1.0
hypercube: true
shift: 0.0
scale: 1.0
shuffle: true
random_state: null  # null: follow seed
