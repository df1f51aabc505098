"""`svmlab run -m`: Hydra's sweeper proposes jobs, its launcher runs them, and we stand between."""
