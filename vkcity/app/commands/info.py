"""`vkcity info`."""

from typing import Annotated

from typer import Option

from vkcity.app import session
from vkcity.app.commands import options


def info(
    scene: options.SceneArgument,
    overrides: options.Overrides = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, and nothing else.")] = False,
) -> None:
    """Count what a scene's world holds. Needs no GPU."""
    settings = session.load(scene, overrides)
    from vkcity.app.tasks.info import print_summary

    print_summary(settings, as_json)
