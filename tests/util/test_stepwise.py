import pytest

from vkcity.util.stepwise import Task


def counting(done):
    for step in range(3):
        done.append(step)
        yield
    return "made"


def test_a_task_that_is_left_goes_on_where_it_was():
    done = []
    task = Task(lambda: counting(done))
    first = task.steps()
    next(first)
    assert done == []
    next(first)
    assert (done, task.is_done) == ([0], False)
    assert task.result() == "made"
    assert (list(first), list(task.steps()), done) == ([], [], [0, 1, 2])


def test_a_task_that_fails_starts_again():
    divisors = [1, 0]

    def dividing():
        yield
        return 6 / divisors.pop()

    task = Task(dividing)
    with pytest.raises(ZeroDivisionError):
        task.result()
    assert task.result() == 6
