#!/usr/bin/env python
"""The same as the `protcensus` command, for those used to Django."""

import sys

from config.cli import main

if __name__ == "__main__":
    sys.exit(main())
