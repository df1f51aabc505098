# Choose C and gamma by cross-validated accuracy on the training rows.
name: grid
Cs: null # a list; null is 2^-5, 2^-3, ..., 2^15
gammas: null # a list; null is 2^-15, 2^-13, ..., 2^3
folds: 5
