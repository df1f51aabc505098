# Bundled with scikit-learn: 178 rows, 13 features, 3 classes.
name: wine
