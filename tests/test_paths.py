import sys

import pytest

from arena.paths import cache_folder


@pytest.mark.skipif(sys.platform != "linux", reason="each system has its own cache folder")
def test_the_cache_folder_on_linux(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert cache_folder() == tmp_path / ".cache/uno-arena"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    assert cache_folder() == tmp_path / "other/uno-arena"
