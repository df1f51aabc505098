# Bundled with scikit-learn: 1,797 rows, 64 pixels, 10 classes.
name: digits
