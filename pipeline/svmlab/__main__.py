"""`python -m svmlab` is the `svmlab` command."""

import sys

from svmlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
