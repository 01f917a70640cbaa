import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """Scripts run where gdtui was started, so they must not be started in the checkout."""
    monkeypatch.chdir(tmp_path)
