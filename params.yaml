svmlab: 1
C: 1.0
tol: 0.001
multiclass: ovr
class_weight: null
max_iter: -1
max_time: null
cache_size: 200
n_jobs: null
seed: 0
test_size: 0.25
scale: auto
cv: auto
force: false
plots:
  show: false
tracking:
  experiment: svmlab
dataset:
  name: synthetic
  n_samples: 1000
  n_features: 10
  n_informative: null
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
  random_state: null
kernel:
  name: rbf
  gamma: scale
  degree: 3
  coef0: 0.0
solver:
  name: auto
search:
  name: none
reference:
  name: sklearn
  max_time: 600
