from concurrent.futures import ThreadPoolExecutor

import pytest

from promptc.errors import RunError
from promptc.local import store


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "user_cache_path", lambda _: tmp_path)


def test_model_is_built_once_however_many_ask_at_once():
    builds = []
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: store.model_folder("default", builds.append), range(8)))
    assert len(builds) == len(folders) == 1


def test_failed_build_leaves_nothing_that_the_next_would_use():
    def broken(draft):
        (draft / "half").touch()
        raise OSError("No space left on device")

    with pytest.raises(RunError, match="No space left"):
        store.model_folder("default", broken)
    folder = store.model_folder("default", lambda draft: (draft / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]
