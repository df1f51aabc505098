# @package _global_
# svmlab run experiment=hard_margin
# The maximum-margin line through 30 separable points, by gradient ascent on the dual.
defaults:
  - override /dataset: separable
  - override /kernel: linear
  - override /solver: gradient

C: .inf
scale: none
test_size: 0.0
