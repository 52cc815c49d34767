"""Every command and public call, on a small and a large input."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from tools.bench.calls.commands import BUDGETS_S, COMMANDS, seconds_to_run
from tools.bench.calls.inputs import SIZES, Inputs
from tools.bench.calls.library import CALLS
from tools.bench.report import Row
from tools.bench.timing import seconds
from vkcity import Error

QUICK_S = 1  # A call that takes longer is not repeated unless more rounds are asked for.


def add_options(parser: ArgumentParser) -> None:
    note = "only those whose names start so, such as 'vkcity export' or World"
    parser.add_argument("names", nargs="*", default=[""], metavar="NAME", help=note)
    parser.add_argument("--input", choices=SIZES, help="only this one")
    parser.set_defaults(rounds=1)  # The first run after installing also fills the caches of compiled code.


def measure(options: Namespace) -> Iterator[Row]:
    if unknown := [
        start for start in options.names if not any(n.startswith(start) for n in COMMANDS | CALLS)
    ]:
        raise Error(f"No name starts with {unknown[0]!r}. They are: {', '.join(COMMANDS | CALLS)}.")
    wanted = tuple(options.names)
    for size in [options.input] if options.input else SIZES:
        with closing(Inputs(size)) as inputs:
            for name, lines in COMMANDS.items():
                if name.startswith(wanted) and (line := inputs.pick(*lines)):
                    times = [seconds_to_run(inputs.arguments(line)) for _ in range(options.rounds)]
                    yield Row(f"{name}, {size}", median(times), "s", at_most=BUDGETS_S.get(line))
            for name, prepare in CALLS.items():
                if name.startswith(wanted):
                    first = seconds(call := prepare(inputs))
                    later = [seconds(call) for _ in range(options.rounds - (first > QUICK_S))]
                    detail = f"then {1000 * median(later):.2f}" if later else ""
                    yield Row(f"{name}, {size}", 1000 * first, "ms", detail=detail)
