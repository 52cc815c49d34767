"""Writes or resumes a dataset, in this process or on a cluster."""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from vkcity import __version__
from vkcity.app import session
from vkcity.app.progress import counting
from vkcity.formats.datasets.folder import FORMAT_VERSION, Folder
from vkcity.formats.datasets.payload import fingerprint, pack
from vkcity.render.renderer import checked_size
from vkcity.scene.settings import Scene
from vkcity.sensors.datasets import PoseRequest
from vkcity.sensors.datasets.frames import DatasetRenderer, shared_files
from vkcity.sensors.datasets.poses import PoseSource
from vkcity.world.world import World

Dask = tuple[int | None, str | None]  # How many workers to start, or the address of a scheduler to join.


def write_dataset(
    scene: Scene, request: PoseRequest, output: Path, dask: Dask | None, device: str | None, validate: bool
) -> None:
    poses = PoseSource(request)
    count, pixels = poses.frames, checked_size(poses.size)
    recipe = {"vkcity": __version__, "scene": fingerprint(scene), "size": pixels, "frames": count}
    folder = Folder(output, {**recipe, "poses": poses.recipe})
    frames = f"{count:,} frames of {pixels[0]}x{pixels[1]}"
    if folder.is_finished:
        print(f"{folder.path} has all {frames} already. Nothing was written.")
        if folder.format_version < FORMAT_VERSION:
            print(
                f"It is in format {folder.format_version}, whose depth nerfstudio misreads. "
                f"Name another folder to make it again in format {FORMAT_VERSION}.",
                file=sys.stderr,
            )
        return

    world = World(scene)
    pose = poses.in_world(world)
    pose(0)  # A scene with no place for a camera is refused before anything is written.
    with ExitStack() as lock, ExitStack() as cleanup:
        if dask:
            from vkcity.sensors.datasets import cluster

            client = cleanup.enter_context(cluster.connected(*dask))
            job = cluster.ClusterJob(pack(scene), pixels, device, validate, poses.rides_tour)
            write_frames = partial(cluster.write_frames, client, job)
        else:
            # Sampled poses must not depend on what has been rendered, so they do not share its world.
            shared = None if poses.is_sampled else world
            renderer = session.open_renderer(scene, pixels, device, validate, world=shared)
            dataset = DatasetRenderer(cleanup.enter_context(renderer), poses.rides_tour)
            write_frames = partial(dataset.write_frames)
        earth = world.source.georeference
        lock.enter_context(folder.writing(world.credit, earth.as_json() if earth else None))
        if done := count - len(folder.missing):
            print(f"Resuming: {done:,} of {count:,} frames are there already.", file=sys.stderr)
        advance = cleanup.enter_context(counting(count, done))
        write_frames(((number, pose(number)) for number in folder.missing), folder.write, advance)
        cleanup.close()  # A validation message is raised here, and leaves the dataset unfinished.
        folder.write(shared_files(folder.path, list(map(pose, range(count))), pixels))
    if folder.missing:
        print(f"Wrote {frames} to {folder.path}.")
    else:
        print(f"{folder.path} has all {frames}, and their cameras.")
