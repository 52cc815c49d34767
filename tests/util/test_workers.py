import operator
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from textwrap import dedent

import pytest

from vkcity import Error
from vkcity.util.workers import Jobs, WorkerPool


def test_every_job_is_made_once_here_or_there():
    with closing(WorkerPool(2)) as workers:
        jobs = Jobs(workers, operator.pow)
        jobs.want(range(50))
        jobs.want(range(10, 40))
        assert sorted(iter(lambda: jobs.take(wait=True), None)) == [(n, 2**n) for n in range(10, 40)]


def test_errors_reach_the_caller():
    with closing(WorkerPool(1)) as workers, pytest.raises(ZeroDivisionError):
        workers.submit(operator.truediv, 0).result()
    with closing(WorkerPool(os._exit)) as workers, pytest.raises(Error, match="has stopped"):
        workers.submit(operator.call, 3).result()


def test_a_worker_that_is_killed_idle_or_at_work_is_replaced(monkeypatch, tmp_path):
    monkeypatch.setattr("vkcity.util.workers.MOST_WORKERS", 1)
    once = tmp_path / "once"
    once.touch()
    dying = f"import os\nif os.path.exists({str(once)!r}): os.remove({str(once)!r}); os.kill(os.getpid(), 9)"
    with closing(WorkerPool(eval)) as workers:
        own_id = "__import__('os').getpid()"
        first = workers.submit(operator.call, own_id).result()
        os.kill(first, signal.SIGKILL)
        second = workers.submit(operator.call, own_id).result()
        assert workers.submit(operator.call, f"exec({dying!r}) or 7").result() == 7
        assert len({first, second, workers.submit(operator.call, own_id).result()}) == 3


def test_closing_ends_a_busy_worker_and_starts_no_other():
    workers = WorkerPool(time.sleep)
    workers.submit(operator.call, 0).result()
    busy = workers.submit(operator.call, 600)
    while not busy.running():
        time.sleep(0.001)
    workers.close()
    assert busy.exception(0)


def test_a_worker_that_dies_half_way_through_its_answer_is_replaced(tmp_path):
    (once := tmp_path / "once").touch()
    dying = f"""
import os, sys
def cut_short(frame, event, function):
    if event == "c_call" and function.__name__ == "write":
        sys.setprofile(None)
        __import__("signal").setitimer(0, 0.002)  # SIGALRM ends the process.
if os.path.exists({str(once)!r}):
    os.remove({str(once)!r})
    sys.setprofile(cut_short)
"""
    with closing(WorkerPool(eval)) as workers:
        answer = workers.submit(operator.call, f"exec({dying!r}, {{}}) or bytes(1 << 26)")
        assert len(answer.result(timeout=20)) == 1 << 26 and not once.exists()


def run_script(folder, body):
    """In a session of its own. Returns once all that share its output have ended, workers among them."""
    start = "import operator, os, signal, time\nfrom vkcity.util.workers import WorkerPool\n"
    (script := folder / "script.py").write_text(start + dedent(body))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(folder)}
    done = subprocess.run(
        [sys.executable, script], capture_output=True, env=environment, timeout=20, start_new_session=True
    )
    return done.stdout.decode().split(), done.stderr.decode()


@pytest.mark.parametrize("end", ["workers.close()", "pass", "os.kill(os.getpid(), signal.SIGKILL)"])
def test_a_script_runs_once_and_its_workers_end_with_it(tmp_path, end):
    body = f"""
        workers = WorkerPool(os.nice)
        print(workers.submit(operator.call, 0).result() > os.nice(0), flush=True)
        {end}
    """
    printed, errors = run_script(tmp_path, body)
    assert printed == ["True"] and not list(tmp_path.glob("vkcity-*"))
    assert not errors or "SIGKILL" in end  # Then loky says which semaphores it has removed.


def test_a_worker_ignores_ctrl_c(tmp_path):
    body = """
        workers = WorkerPool(eval)
        own_id = lambda: workers.submit(operator.call, "__import__('os').getpid()").result()
        os.kill(first := own_id(), signal.SIGINT)
        print(own_id() == first)
    """
    assert run_script(tmp_path, body) == (["True"], "")


def test_ctrl_c_while_a_worker_starts_prints_nothing(tmp_path):
    body = """
        signal.signal(signal.SIGINT, lambda *_: None)
        answer = WorkerPool(2).submit(operator.pow, 5)
        while not answer.done():
            os.killpg(0, signal.SIGINT)
            time.sleep(0.01)
        print(answer.result())
    """
    assert run_script(tmp_path, body) == (["32"], "")


def test_a_daemon_process_can_have_workers_and_end_without_closing_them(tmp_path):
    body = """
        import multiprocessing
        def work():
            global workers
            workers = WorkerPool(2)
            print(workers.submit(operator.pow, 5).result(), flush=True)
        daemon = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        daemon.start()
        daemon.join(5)
        print(daemon.exitcode)
        daemon.kill()
    """
    assert run_script(tmp_path, body) == (["32", "0"], "")
