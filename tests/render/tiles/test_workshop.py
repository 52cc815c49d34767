import operator
import os
import signal
import time
from contextlib import closing

import pytest

from vkcity import Error
from vkcity.render.tiles.workshop import Orders, Workshop


def test_every_order_is_made_once_here_or_there():
    with closing(Workshop(2)) as workshop:
        orders = Orders(workshop, operator.pow)
        orders.want(range(50))
        orders.want(range(10, 40))
        assert sorted(iter(lambda: orders.take(wait=True), None)) == [(n, 2**n) for n in range(10, 40)]


def test_errors_reach_the_caller():
    with closing(Workshop(1)) as workshop, pytest.raises(ZeroDivisionError):
        workshop.order(operator.truediv, 0).result()
    with closing(Workshop(os._exit)) as workshop, pytest.raises(Error, match="has stopped"):
        workshop.order(operator.call, 3).result()


def test_a_worker_that_is_killed_idle_or_at_work_is_replaced(monkeypatch, tmp_path):
    monkeypatch.setattr("vkcity.render.tiles.workshop.MOST_WORKERS", 1)
    once = tmp_path / "once"
    once.touch()
    dying = f"import os\nif os.path.exists({str(once)!r}): os.remove({str(once)!r}); os.kill(os.getpid(), 9)"
    with closing(Workshop(eval)) as workshop:
        own_id = "__import__('os').getpid()"
        first = workshop.order(operator.call, own_id).result()
        os.kill(first, signal.SIGKILL)
        second = workshop.order(operator.call, own_id).result()
        assert workshop.order(operator.call, f"exec({dying!r}) or 7").result() == 7
        assert len({first, second, workshop.order(operator.call, own_id).result()}) == 3


def test_closing_ends_a_busy_worker_and_starts_no_other():
    workshop = Workshop(time.sleep)
    workshop.order(operator.call, 0).result()
    busy = workshop.order(operator.call, 600)
    while not busy.running():
        time.sleep(0.001)
    workshop.close()
    assert busy.exception(0)


def test_a_refusal_to_widen_the_pipes_stops_no_worker(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("fcntl.fcntl", refuse)
    with closing(Workshop(b"x")) as workshop:
        assert workshop.order(operator.mul, 3 << 20).result() == b"x" * (3 << 20)
