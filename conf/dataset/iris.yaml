# Bundled with scikit-learn: 150 rows, 4 features, 3 classes.
name: iris
