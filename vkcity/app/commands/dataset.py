"""`vkcity dataset`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity.app import session
from vkcity.app.commands import options
from vkcity.errors import Error, InputError
from vkcity.formats.datasets import MOST_FRAMES
from vkcity.sensors.datasets import PoseRequest

MOST_WORKERS = 64
POSES_HELP = "tour; streets, rooms or air, to sample; or a nerfstudio, COLMAP, TUM, KITTI, CSV or TOML file."

Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder, or one to resume.")]
Frames = Annotated[
    int | None, Option(min=1, max=MOST_FRAMES, metavar="N", help="By default 100, or all of a file's poses.")
]
Poses = Annotated[str, Option(metavar="SOURCE", help=POSES_HELP)]
PoseUp = Annotated[
    str | None,
    Option(metavar="y|z|-y", help="Which way is up in a file of poses: y unless set, z for Blender."),
]
PoseSeed = Annotated[int | None, Option(metavar="N", help="Sample other poses of the same world.")]
Seconds = Annotated[
    float | None,
    Option(metavar="S", callback=options.positive, help="Spread the frames over this much of the tour."),
]
Moving = Annotated[bool, Option("--moving", help="Let traffic and particles move between frames.")]
Size = Annotated[
    str | None, Option(metavar="WxH", help=f"By default the pose file's, or {options.DEFAULT_SIZE}.")
]
Workers = Annotated[
    int | None, Option(min=1, max=MOST_WORKERS, metavar="N", help="Draw in this many processes, with Dask.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Draw on this Dask scheduler's workers.")]


def dataset(
    scene: options.SceneArgument,
    output: Output,
    frames: Frames = None,
    poses: Poses = "tour",
    pose_seed: PoseSeed = None,
    pose_up: PoseUp = None,
    seconds: Seconds = None,
    moving: Moving = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overrides: options.Overrides = None,
    size: Size = None,
    time: options.Time = 0.0,
    device: options.Device = None,
    validate: options.Validate = False,
) -> None:
    """Write colour, depth, normals, labels, boxes and cameras."""
    dask = (workers, scheduler) if _uses_dask(workers, scheduler) else None
    settings, pixels = session.load(scene, overrides), options.parse_size(size or options.DEFAULT_SIZE)
    up = None if pose_up is None else pose_up.lower().removeprefix("+")
    request = PoseRequest(poses, frames, time, seconds, pose_seed, moving, up, pixels, bool(size))
    from vkcity.app.tasks.dataset import write_dataset

    write_dataset(settings, request, output.expanduser(), dask, device, validate)


def _uses_dask(workers: int | None, scheduler: str | None) -> bool:
    if workers and scheduler is not None:
        raise InputError("--workers starts a cluster and --scheduler joins one. Give only one of them.")
    if scheduler is not None and not scheduler.strip():
        raise InputError("--scheduler is empty. Give an address like tcp://HOST:8786.")
    is_distributed = bool(scheduler) or (workers or 1) > 1
    if is_distributed and not (find_spec("distributed") and (scheduler or find_spec("cryptography"))):
        raise Error("--workers and --scheduler need Dask and cryptography: pip install 'vkcity[dask]'.")
    return is_distributed
