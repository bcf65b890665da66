"""`python -m webagent.run`, the same as `webagent run`."""

import sys

from webagent.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
