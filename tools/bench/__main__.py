"""Runs one benchmark, and exits 1 if it misses a target.

A benchmark is a module with `add_options(parser)` and `measure(options)`, which yields rows.
"""

import argparse
import sys

from tools.bench import (
    boxes,
    calls,
    city,
    commuters,
    dataset,
    engines,
    flight,
    interiors,
    lights,
    maps,
    marching,
    materials,
    models,
    objects,
    particles,
    people,
    planets,
    python,
    queries,
    regions,
    scale,
    skins,
    small,
    stills,
    terrain,
    traffic,
    window,
)
from tools.bench.report import report
from vkcity import Error

BENCHMARKS = (
    boxes,
    calls,
    city,
    commuters,
    dataset,
    engines,
    flight,
    lights,
    interiors,
    maps,
    marching,
    materials,
    models,
    objects,
    particles,
    people,
    planets,
    python,
    queries,
    regions,
    scale,
    skins,
    small,
    stills,
    terrain,
    traffic,
    window,
)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description="Measure against targets.")
    commands = parser.add_subparsers(required=True, metavar="NAME")
    for module in BENCHMARKS:
        command = commands.add_parser(module.__name__.rpartition(".")[2], help=module.__doc__)
        command.add_argument("--json", action="store_true", help="print the rows as JSON")
        command.add_argument("--rounds", type=positive, default=5, help="how many times to measure")
        command.set_defaults(measure=module.measure)
        module.add_options(command)
    options = parser.parse_args(arguments)
    try:
        return 0 if report(options.measure(options), options.json) else 1
    except Error as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
