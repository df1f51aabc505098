# Every setting is described in docs/settings.md. Override any of them: svmlab run C=10 kernel=poly
defaults:
  - _self_
  - dataset: synthetic
  - kernel: rbf
  - solver: auto
  - search: none
  - reference: sklearn
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

svmlab: 1 # marks the folder above conf/ as a project, and is the format of these files

C: 1.0 # .inf is the hard margin
tol: 0.001
multiclass: ovr # or ovo
class_weight: null # or balanced, or a weight for each label
max_iter: -1
max_time: null # seconds
cache_size: 200 # MB
n_jobs: null # all cores

seed: 0
test_size: 0.25 # 0 scores on the training rows
scale: auto # or none, standard, minmax
cv: auto # folds for custom/accuracy_cv; auto is 5 in a sweep and 0 in a single run

force: false # true recomputes what could be reused
plots:
  show: false
tracking:
  experiment: svmlab

hydra:
  output_subdir: null
  job:
    name: svmlab
  run:
    dir: ${new_folder:runs}
  sweep:
    dir: ${new_folder:sweeps}
