# scikit-learn's SVC on the very same problem.
name: sklearn
max_time: 600 # seconds to fit and predict, after which the run goes on without it; null waits
