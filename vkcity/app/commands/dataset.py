"""`vkcity dataset`."""

import sys
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from vkcity import __version__
from vkcity.app.commands import options, session
from vkcity.app.commands.progress import counting
from vkcity.errors import Error, InputError
from vkcity.formats.datasets import MOST_FRAMES

MOST_WORKERS = 64

Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder, or one to resume.")]
Frames = Annotated[
    int | None, Option(min=1, max=MOST_FRAMES, metavar="N", help="By default 100, or all of a file's poses.")
]
Poses = Annotated[
    str,
    Option(
        metavar="SOURCE",
        help="tour; streets, rooms or air, to sample; or a nerfstudio, COLMAP, TUM, KITTI, CSV or TOML file.",
    ),
]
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
    from vkcity.formats.datasets.folder import FORMAT_VERSION, Folder
    from vkcity.formats.datasets.payload import fingerprint, pack
    from vkcity.render.renderer import checked_size
    from vkcity.sensors.datasets.itinerary import DatasetRequest, Itinerary
    from vkcity.sensors.datasets.studio import Studio, shared_files
    from vkcity.world.world import World

    is_spread = _uses_dask(workers, scheduler)
    settings, asked = session.load(scene, overrides), options.parse_size(size or options.DEFAULT_SIZE)
    up = None if pose_up is None else pose_up.lower().removeprefix("+")
    itinerary = Itinerary(
        DatasetRequest(poses, frames, time, seconds, pose_seed, moving, up), asked, bool(size)
    )
    count, pixels = itinerary.frames, checked_size(itinerary.size)
    recipe = {"vkcity": __version__, "scene": fingerprint(settings), "size": pixels, "frames": count}
    folder = Folder(output.expanduser(), {**recipe, "poses": itinerary.recipe})
    if folder.is_finished:
        print(
            f"{folder.path} has all {count:,} frames of {pixels[0]}x{pixels[1]} already. Nothing was written."
        )
        if folder.format_version < FORMAT_VERSION:
            print(
                f"It is in format {folder.format_version}, whose depth nerfstudio misreads. "
                f"Name another folder to make it again in format {FORMAT_VERSION}.",
                file=sys.stderr,
            )
        return

    world = World(settings)
    pose = itinerary.through(world)
    pose(0)  # A scene with no place for one is refused before anything is written.
    with ExitStack() as lock, ExitStack() as cleanup:
        if is_spread:
            from vkcity.sensors.datasets import cluster

            client = cleanup.enter_context(cluster.connected(workers, scheduler))
            work = partial(cluster.work, client, cluster.ClusterJob(pack(settings), pixels, device, validate))
        else:
            # A renderer's traffic joins its world's queries, and sampled poses must not depend on one.
            shared = None if itinerary.is_sampled else world
            renderer = session.open_renderer(settings, pixels, device, validate, world=shared)
            work = partial(Studio(cleanup.enter_context(renderer)).work)
        lock.enter_context(folder.writing(world.credit))
        if done := count - len(folder.missing):
            print(f"Resuming: {done:,} of {count:,} frames are there already.", file=sys.stderr)
        advance = cleanup.enter_context(counting(count, done))
        work(((number, pose(number)) for number in folder.missing), folder.write, advance)
        cleanup.close()  # A validation message is raised here, and leaves the dataset unfinished.
        folder.write(shared_files(folder.path, list(map(pose, range(count))), pixels))
    if folder.missing:
        print(f"Wrote {count:,} frames of {pixels[0]}x{pixels[1]} to {folder.path}.")
    else:
        print(f"{folder.path} has all {count:,} frames of {pixels[0]}x{pixels[1]}, and their cameras.")


def _uses_dask(workers: int | None, scheduler: str | None) -> bool:
    if workers and scheduler is not None:
        raise InputError("--workers starts a cluster and --scheduler joins one. Give only one of them.")
    if scheduler is not None and not scheduler.strip():
        raise InputError("--scheduler is empty. Give an address like tcp://HOST:8786.")
    is_spread = bool(scheduler) or (workers or 1) > 1
    if is_spread and not (find_spec("distributed") and (scheduler or find_spec("cryptography"))):
        raise Error("--workers and --scheduler need Dask and cryptography: pip install 'vkcity[dask]'.")
    return is_spread
