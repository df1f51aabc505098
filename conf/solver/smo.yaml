# Block sequential minimal optimisation, for any kernel and size.
name: smo
