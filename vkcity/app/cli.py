"""The `vkcity` command: finds the subcommand, and turns every failure into one message and an exit code."""

import difflib
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from vkcity import __version__
from vkcity.app.process import own_process
from vkcity.app.tables import printable
from vkcity.errors import Error, InputError

FAILED, BAD_INPUT = 1, 2
COMMANDS = (
    "show", "render", "bench", "compare", "info", "dataset", "export", "sun", "mesh", "selftest", "doctor",
    "trim",
)  # fmt: skip
OWN_OPTIONS = ("--help", "-h", "--version")


def program(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    """The Typer app with only these commands imported. Each is the function NAME in `commands/NAME.py`."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
    )
    app.callback()(_program)
    for name in commands:
        app.command()(getattr(import_module(f"vkcity.app.commands.{name}"), name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"vkcity {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A GPU-driven procedural world renderer.

    `vkcity SCENE` is short for `vkcity show SCENE`. Try: vkcity city
    """


def main(arguments: Sequence[str] | None = None) -> None:
    with own_process() if arguments is None else nullcontext():
        _run(list(sys.argv[1:] if arguments is None else arguments))


def _run(arguments: list[str]) -> None:
    try:
        arguments = _with_command(arguments)
        program(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)(arguments, prog_name="vkcity")
    except Error as error:
        _fail(error, str(error), BAD_INPUT if isinstance(error, InputError) else FAILED)
    except MemoryError as error:
        _fail(error, "Out of memory. Try fewer buildings or a smaller --size.", FAILED)
    except Exception as error:
        message = f"{type(error).__name__}: {error}. Run with VKCITY_TRACEBACK=1 to see where."
        _fail(error, message, FAILED)


def _with_command(arguments: list[str]) -> list[str]:
    """The arguments with a command first. `show` is the default."""
    if not arguments:
        return ["--help"]
    first = arguments[0]
    if first in OWN_OPTIONS:
        return arguments
    if first.lower() in COMMANDS:
        return [first.lower(), *arguments[1:]]
    from vkcity.scene.loading import bundled_scenes

    if first.isalpha() and first.lower() not in bundled_scenes():
        close = difflib.get_close_matches(first.lower(), [*COMMANDS, *bundled_scenes()], n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        raise InputError(
            f"'{first}' is not a command or a scene.{guess} The commands are {', '.join(COMMANDS)}, "
            f"and the bundled scenes are {', '.join(bundled_scenes())}."
        )
    return ["show", *arguments]


def _fail(error: Exception, message: str, code: int) -> NoReturn:
    if os.getenv("VKCITY_TRACEBACK"):
        raise error
    lines = [message] if isinstance(error, InputError) else message.split("\n")  # As from a compiler.
    print("Error:", "\n".join(map(printable, lines)), file=sys.stderr)
    sys.exit(code)
