# The stages of `svmlab run`, one at a time. Edit conf/, not params.yaml: see docs/dvc.md.
stages:
  configure:
    desc: Write params.yaml from conf/.
    cmd: svmlab stage configure
    deps: [conf]
    outs:
      - params.yaml: {cache: false, persist: true}

  source:
    desc: Hash the data's files, and each stage's code and libraries.
    cmd: svmlab stage source
    always_changed: true
    params: [dataset]
    outs: [outputs/dvc/source]

  prepare:
    cmd: svmlab stage prepare
    deps: [outputs/dvc/source/prepare, outputs/dvc/source/data]
    params: [dataset, seed, test_size, scale]
    outs: [outputs/dvc/prepare]

  search:
    cmd: svmlab stage search
    deps: [outputs/dvc/source/search, outputs/dvc/prepare]
    params: [search, seed, n_jobs, kernel, tol, multiclass, class_weight, cache_size]
    outs: [outputs/dvc/search]

  fit_custom:
    cmd: svmlab stage fit_custom
    deps: [outputs/dvc/source/fit_custom, outputs/dvc/prepare, outputs/dvc/search]
    params: [C, kernel, tol, multiclass, class_weight, cache_size,
             solver, max_iter, max_time, n_jobs]
    outs: [outputs/dvc/fit_custom]

  fit_reference:
    cmd: svmlab stage fit_reference
    deps: [outputs/dvc/source/fit_reference, outputs/dvc/prepare, outputs/dvc/search]
    params: [reference, C, kernel, tol, multiclass, class_weight, cache_size]
    outs: [outputs/dvc/fit_reference]

  cross_validate:
    cmd: svmlab stage cross_validate
    deps: [outputs/dvc/source/cross_validate, outputs/dvc/prepare, outputs/dvc/search]
    params: [cv, seed, C, kernel, tol, multiclass, class_weight, cache_size,
             solver, max_iter, max_time, n_jobs]
    outs: [outputs/dvc/cross_validate]

  compare:
    cmd: svmlab stage compare
    deps:
      - outputs/dvc/source/compare
      - outputs/dvc/search
      - outputs/dvc/fit_custom
      - outputs/dvc/fit_reference
      - outputs/dvc/cross_validate
    params: [tol]
    outs: [outputs/dvc/compare]

  plot:
    cmd: svmlab stage plot
    deps:
      - outputs/dvc/source/plot
      - outputs/dvc/prepare
      - outputs/dvc/search
      - outputs/dvc/fit_custom
      - outputs/dvc/fit_reference
    params: [tol]
    outs: [outputs/dvc/plot]

  track:
    desc: Log the run to MLflow, unless it is there already.
    cmd: svmlab stage track
    always_changed: true
    deps: [outputs/dvc/compare, outputs/dvc/plot]

metrics:
  - outputs/dvc/compare/metrics.json

plots:
  - outputs/dvc/plot/plots
  - outputs/dvc/compare/convergence.csv:
      title: Convergence
      x: iteration
      y: dual_objective
