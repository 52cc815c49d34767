"""Spreads frames over Dask's workers. They need no shared disk: all files travel as bytes."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import dask
from distributed import Client, KilledWorker, LocalCluster, Worker, WorkerPlugin, as_completed, get_worker

from vkcity import __version__
from vkcity.errors import Error, InputError
from vkcity.formats.datasets.cameras import Pose, Size
from vkcity.formats.datasets.payload import ScenePayload
from vkcity.render.renderer import Renderer
from vkcity.scene.camera import Camera
from vkcity.sensors.datasets.frames import DatasetRenderer, Files, NumberedPoses, Writer

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS, WORKER_SECONDS = 10, 120
FRAMES_A_WORKER = 2  # One being drawn, and one on its way.
NO_PAGES: dict[str, list[str]] = {f"distributed.{role}.http.routes": [] for role in ("scheduler", "worker")}


class ClusterJob(NamedTuple):
    payload: ScenePayload
    size: Size
    device: str | None
    validate: bool
    rides_tour: bool = False
    version: str = __version__


class WorkerWorld(WorkerPlugin):
    """A worker's own copy of the world, built at its first frame. Workers that join later get one too."""

    def __init__(self, job: ClusterJob) -> None:
        self._job = job

    def setup(self, worker: Worker) -> None:
        self._frames: DatasetRenderer | None = None
        self._lock, self._cleanup = threading.Lock(), ExitStack()

    def teardown(self, worker: Worker) -> None:
        with self._lock:
            self._cleanup.close()

    def frame(self, number: int, pose: Pose) -> Files:
        with self._lock:
            self._frames = self._frames or self._open()
            raw = self._frames.render(number, pose)
            if self._job.validate:
                self._frames.renderer.device.check_validation()
        return self._frames.encode(raw)

    def _open(self) -> DatasetRenderer:
        payload, size, device, validate, rides_tour, version = self._job
        if version != __version__:
            raise Error(f"A worker has vkcity {__version__}, and this is {version}. Install the same on all.")
        scene = payload.unpack(Path(self._cleanup.enter_context(TemporaryDirectory(prefix="vkcity-"))))
        renderer = Renderer(scene, size, device=device, validate=validate)
        return DatasetRenderer(self._cleanup.enter_context(renderer), rides_tour)


@contextmanager
def connected(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    """A client of that scheduler, or else of a new private cluster with that many processes."""
    with ExitStack() as cleanup:
        if scheduler is None:
            cluster = cleanup.enter_context(local_cluster(workers or 1))
        try:
            client = cleanup.enter_context(Client(scheduler or cluster, timeout=CONNECT_SECONDS))
        except (ValueError, TypeError):
            if str(scheduler).lower().startswith("tls://"):
                raise InputError(
                    f"Cannot join {scheduler}. It needs a host, a port, and the cluster's certificates "
                    "under distributed.comm.tls in Dask's configuration."
                ) from None
            raise InputError(
                f"--scheduler takes an address like tcp://HOST:8786, not {scheduler!r}."
            ) from None
        except OSError:
            raise Error(f"No Dask scheduler answered at {scheduler} in {CONNECT_SECONDS} s.") from None
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise Error(f"No worker joined the scheduler in {WORKER_SECONDS} s.") from None
        yield client


@contextmanager
def local_cluster(workers: int) -> Iterator[LocalCluster]:
    """A cluster behind TLS: Dask runs any code it is sent, and any local account can reach the loopback."""
    with (
        # Workers import from their scratch folder, which by default is in one that all accounts share.
        TemporaryDirectory(prefix="vkcity-", ignore_cleanup_errors=True) as scratch,
        dask.config.set({**NO_PAGES, "temporary-directory": scratch}),
        LocalCluster(
            security=True,  # TLS both ways, with a key that is made for this run.
            protocol="tls://",
            n_workers=workers,
            threads_per_worker=1,
            host=LOOPBACK,
            dashboard_address=None,
            # Dask listens for HTTP even with no dashboard.
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
            memory_limit=0,  # Dask cannot free a renderer's memory, and would pause the worker for good.
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def write_frames(
    client: Client, job: ClusterJob, poses: NumberedPoses, write: Writer, advance: Callable[[], None]
) -> None:
    name, poses, running = f"vkcity-{secrets.token_hex(8)}", iter(poses), as_completed(loop=client.loop)

    def top_up() -> None:
        wanted = FRAMES_A_WORKER * max(len(client.nthreads()), 1) - running.count()
        for number, pose in islice(poses, max(wanted, 0)):
            running.add(client.submit(_frame, name, number, *pose, key=f"{name}-{number}"))

    client.register_plugin(WorkerWorld(job), name)
    try:
        top_up()
        for done in running:
            top_up()
            write(done.result())
            done.release()
            advance()
    except KilledWorker:
        raise Error("Workers died while drawing. They may lack memory: try fewer.") from None
    finally:
        running.clear()
        with suppress(OSError):
            client.unregister_worker_plugin(name)


def _frame(name: str, number: int, camera: Camera, time: float) -> Files:
    plugin = get_worker().plugins[name]
    assert isinstance(plugin, WorkerWorld)
    return plugin.frame(number, Pose(camera, time))
