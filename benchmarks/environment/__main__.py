"""Time the browser environment beside its peers, and print the tables of docs/speed.md.

python -m benchmarks.environment [steps] [pages] [table] [memory] [--quick]
"""

import argparse
import asyncio

from benchmarks.environment import endurance, pages, steps

SECTIONS = {
    "steps": steps.measure,
    "pages": pages.measure,
    "table": endurance.measure_table,
    "memory": endurance.measure_memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.environment")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--quick", action="store_true", help="too few samples to publish")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)!r}; use {', '.join(SECTIONS)}")
    for name in arguments.sections or SECTIONS:
        print(f"## {name.capitalize()}\n")
        asyncio.run(SECTIONS[name](arguments.quick))


if __name__ == "__main__":
    main()
