import operator
import os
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
