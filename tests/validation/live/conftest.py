import os
from unittest import mock

import pytest

from codemod.validation.live import run
from tests.support.replaying import KEY
from tests.support.unreliable import environment_without_providers, serve_unreliably


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_FIRST_BACKOFF", 0.001)
    with serve_unreliably() as server:
        ours = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY}
        ours["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        with mock.patch.dict(os.environ, environment_without_providers() | ours, clear=True):
            yield server
