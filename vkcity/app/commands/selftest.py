"""`vkcity selftest`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity.app.commands import options
from vkcity.formats.outputs import check_output

REPORT_HELP = "Also compare and time views of every bundled scene, and write all that a bug report needs."
Report = Annotated[Path | None, Option(metavar="FILE.json", help=REPORT_HELP)]


def selftest(
    report: Report = None, device: options.Device = None, validate: options.Validate = False
) -> None:
    """Check the compute kernels on this device against NumPy."""
    if report:
        check_output(report, [".json"])
    from vkcity.app.tasks.selftest import run_checks

    run_checks(report, device, validate)
