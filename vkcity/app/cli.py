"""The `vkcity` command: finds the subcommand, and turns every failure into one message and an exit code."""

import difflib
import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from vkcity import __version__
from vkcity.app.commands.bench import bench
from vkcity.app.commands.compare import compare
from vkcity.app.commands.dataset import dataset
from vkcity.app.commands.doctor import doctor
from vkcity.app.commands.export import export
from vkcity.app.commands.info import info
from vkcity.app.commands.mesh import mesh
from vkcity.app.commands.render import render
from vkcity.app.commands.selftest import selftest
from vkcity.app.commands.show import show
from vkcity.app.commands.trim import trim
from vkcity.errors import Error, InputError
from vkcity.scene.loading import bundled_scenes

FAILED, BAD_INPUT = 1, 2
COMMANDS = {
    command.__name__: command
    for command in (show, render, bench, compare, info, dataset, export, mesh, selftest, doctor, trim)
}
OWN_OPTIONS = ("--help", "-h", "--version")

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
for command in COMMANDS.values():
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"vkcity {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A GPU-driven procedural world renderer.

    `vkcity SCENE` is short for `vkcity show SCENE`. Try: vkcity city
    """


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(_with_command(list(sys.argv[1:] if arguments is None else arguments)), prog_name="vkcity")
    except Error as error:
        _fail(error, str(error), BAD_INPUT if isinstance(error, InputError) else FAILED)
    except MemoryError as error:
        _fail(error, "Out of memory. Try fewer buildings or a smaller --size.", FAILED)
    except Exception as error:
        message = f"{type(error).__name__}: {error}. Run with VKCITY_TRACEBACK=1 to see where."
        _fail(error, message, FAILED)


def _with_command(arguments: list[str]) -> list[str]:
    """Whatever does not start with a command is for the window."""
    if not arguments:
        return ["--help"]
    first = arguments[0]
    if first in (*COMMANDS, *OWN_OPTIONS):
        return arguments
    if first.isalpha() and first not in bundled_scenes():
        close = difflib.get_close_matches(first.lower(), [*COMMANDS, *bundled_scenes()], n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        raise InputError(
            f"'{first}' is not a command or a scene.{guess} The commands are {', '.join(COMMANDS)}, "
            f"and the bundled scenes are {', '.join(bundled_scenes())}."
        )
    return [show.__name__, *arguments]


def _fail(error: Exception, message: str, code: int) -> NoReturn:
    if os.getenv("VKCITY_TRACEBACK"):
        raise error
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(code)
