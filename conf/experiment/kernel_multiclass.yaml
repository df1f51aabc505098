# @package _global_
# svmlab run experiment=kernel_multiclass
# Four overlapping classes in the plane, each against the rest.
defaults:
  - override /dataset: synthetic
  - override /kernel: rbf
  - override /solver: cvxopt

dataset:
  n_samples: 500
  n_features: 2
  n_informative: 2
  n_redundant: 0
  n_classes: 4
  n_clusters_per_class: 1
  class_sep: 0.3
  random_state: 1
kernel:
  gamma: 4.0
C: 1.0
multiclass: ovr
scale: none
test_size: 0.0
