"""Make ``python -m kernellab`` the same as ``kernellab``."""

import sys

from kernellab.cli import main

if __name__ == "__main__":
    sys.exit(main())
