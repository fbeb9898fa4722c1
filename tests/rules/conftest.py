import pytest

from tests.support.checking import Checked


@pytest.fixture
def project(tmp_path):
    return Checked(tmp_path)
