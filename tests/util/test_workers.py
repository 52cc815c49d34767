import operator
import os
import signal
import time
from contextlib import closing

import pytest

from vkcity import Error
from vkcity.util.workers import Jobs, WorkerPool


def test_every_order_is_made_once_here_or_there():
    with closing(WorkerPool(2)) as workers:
        orders = Jobs(workers, operator.pow)
        orders.want(range(50))
        orders.want(range(10, 40))
        assert sorted(iter(lambda: orders.take(wait=True), None)) == [(n, 2**n) for n in range(10, 40)]


def test_errors_reach_the_caller():
    with closing(WorkerPool(1)) as workers, pytest.raises(ZeroDivisionError):
        workers.order(operator.truediv, 0).result()
    with closing(WorkerPool(os._exit)) as workers, pytest.raises(Error, match="has stopped"):
        workers.order(operator.call, 3).result()


def test_a_worker_that_is_killed_idle_or_at_work_is_replaced(monkeypatch, tmp_path):
    monkeypatch.setattr("vkcity.util.workers.MOST_WORKERS", 1)
    once = tmp_path / "once"
    once.touch()
    dying = f"import os\nif os.path.exists({str(once)!r}): os.remove({str(once)!r}); os.kill(os.getpid(), 9)"
    with closing(WorkerPool(eval)) as workers:
        own_id = "__import__('os').getpid()"
        first = workers.order(operator.call, own_id).result()
        os.kill(first, signal.SIGKILL)
        second = workers.order(operator.call, own_id).result()
        assert workers.order(operator.call, f"exec({dying!r}) or 7").result() == 7
        assert len({first, second, workers.order(operator.call, own_id).result()}) == 3


def test_closing_ends_a_busy_worker_and_starts_no_other():
    workers = WorkerPool(time.sleep)
    workers.order(operator.call, 0).result()
    busy = workers.order(operator.call, 600)
    while not busy.running():
        time.sleep(0.001)
    workers.close()
    assert busy.exception(0)


def test_a_refusal_to_widen_the_pipes_stops_no_worker(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("fcntl.fcntl", refuse)
    with closing(WorkerPool(b"x")) as workers:
        assert workers.order(operator.mul, 3 << 20).result() == b"x" * (3 << 20)
