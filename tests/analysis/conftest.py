from functools import partial

import pytest

from tests.support.programs import Program


@pytest.fixture
def saved(tmp_path):
    return partial(Program, tmp_path)
