# Bundled with scikit-learn: 569 rows, 30 features, 2 classes.
name: breast_cancer
