"""`python -m dbt_fallout`."""

import sys

from dbt_fallout.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
