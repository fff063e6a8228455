import contextlib

import pytest

from benchmarks.memory.desk import Desk
from tests.memory.shelves import POLICY, STATEMENTS


@pytest.fixture
def desk(place):
    with contextlib.closing(Desk(place, STATEMENTS, POLICY)) as opened:
        yield opened
