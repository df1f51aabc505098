# @package _global_
# svmlab run experiment=kernel_binary
# Two overlapping classes and an RBF kernel, solved as a quadratic program.
defaults:
  - override /dataset: synthetic
  - override /kernel: rbf
  - override /solver: cvxopt

dataset:
  n_samples: 2500
  n_features: 5
  n_informative: 5
  n_redundant: 0
  n_classes: 2
  n_clusters_per_class: 2
  class_sep: 0.3
  random_state: 1
kernel:
  gamma: 1.0
C: 1.0
scale: none
test_size: 0.0
