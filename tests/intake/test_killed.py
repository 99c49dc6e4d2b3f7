"""`arena submit` may be killed at any moment."""

import itertools
import os
from contextlib import suppress

import pytest

from arena.bots import SnapshotStore
from arena.bots.snapshots import hash_of
from arena.bots.submissions import replaced_files, submissions_in
from arena.intake.folder import put_in_place
from arena.model.bot import Bot


class KilledError(BaseException):
    pass


@pytest.mark.parametrize("old", ["ada/bot.py", "ada.py"])
def test_killed_at_any_rename_it_leaves_the_old_version_or_the_new(tmp_path, monkeypatch, old):
    snapshots, seen = SnapshotStore(tmp_path / "snapshots"), []
    bots = []
    for text in ("new", "newer"):
        (tmp_path / "bot.py").write_text(text)
        bots.append(Bot("ada", snapshots.add(tmp_path / "bot.py")))
    for renames in range(4):
        folder = tmp_path / f"after {renames}"
        (folder / old).parent.mkdir(parents=True)
        (folder / old).write_text("old")
        first, counter = hash_of(folder / old), itertools.count()

        def rename(*paths, rename=os.rename, counter=counter, renames=renames):
            if os.path.exists(paths[0]) and next(counter) == renames:
                raise KilledError
            rename(*paths)

        with monkeypatch.context() as patch, suppress(KilledError):
            patch.setattr(os, "rename", rename)
            put_in_place(bots[0], snapshots, folder)
        [(name, path)] = submissions_in(folder).items()
        seen.append((name, {first: "old", bots[0].hash: "new"}[hash_of(path)]))
        assert put_in_place(bots[1], snapshots, folder) == "replaced"
        assert hash_of(submissions_in(folder)["ada"]) == bots[1].hash
        assert first in map(hash_of, replaced_files(folder / "ada", "ada"))
    assert seen == [("ada", "old"), ("ada", "old"), ("ada", "new"), ("ada", "new")]
