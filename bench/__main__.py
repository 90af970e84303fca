import argparse

from . import alternatives, builds, interfaces

PARTS = {
    "builds": builds.table,
    "seeds": builds.seeds,
    "interfaces": interfaces.table,
    "alternatives": alternatives.table,
}

parser = argparse.ArgumentParser(prog="python -m bench", description="Print memfoam's figures as Markdown.")
parser.add_argument(
    "--only",
    action="append",
    choices=PARTS,
    help="default: all; `builds` and `seeds` take about an hour each",
)
for name in parser.parse_args().only or PARTS:
    print(f"## {name.capitalize()}\n")
    for number, row in enumerate(PARTS[name]()):
        print(f"| {' | '.join(row)} |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
    print()
