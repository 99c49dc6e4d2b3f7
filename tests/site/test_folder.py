import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.errors import HostError, UsageError
from arena.site import folder
from tests.site.contests import files_in


def write(site, **files):
    with folder.replacing(site) as draft:
        for name, text in files.items():
            (draft / name).mkdir()
            (draft / name / "index.html").write_text(text)


def pages(site):
    return {name: text for name, text in files_in(site).items() if name != folder.MANIFEST}


@pytest.mark.parametrize("can_exchange", [True, False])
def test_publishing_again_drops_old_pages_and_keeps_other_peoples_files(tmp_path, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(folder.ctypes, "CDLL", lambda _: None)
    site = tmp_path / "site"
    write(site, old="1", annotated="1", kept="1")
    (site / ".git").mkdir()
    theirs = {"CNAME": "example.org", ".git/HEAD": "main", "annotated/notes.txt": "mine"}
    for name, text in theirs.items():
        (site / name).write_text(text)
    for text in "23":
        write(site, kept=text)
        assert pages(site) == theirs | {"kept/index.html": text}
    assert not (site / "old").exists()
    assert os.listdir(tmp_path) == ["site"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux exchanges folders")
def test_the_site_is_never_moved_aside(tmp_path, monkeypatch):
    write(tmp_path / "site", page="1")
    monkeypatch.delattr(Path, "rename")
    write(tmp_path / "site", page="2")
    assert pages(tmp_path / "site") == {"page/index.html": "2"}


@pytest.mark.parametrize(
    ("trouble", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "Full"), HostError)]
)
def test_a_failure_leaves_the_old_site(tmp_path, trouble, raised):
    write(tmp_path / "site", page="1")
    with pytest.raises(raised), folder.replacing(tmp_path / "site") as draft:
        (draft / "half").write_text("")
        raise trouble
    assert pages(tmp_path) == {"site/page/index.html": "1", "site/.arena-site": ".arena-site\npage\npage/index.html\n"}


@pytest.mark.parametrize("target", ["", "thesis.tex"])
def test_what_it_did_not_make_is_left_alone(tmp_path, target):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(UsageError, match="was not made by `arena publish`"):
        write(tmp_path / target, page="1")
    assert files_in(tmp_path) == {"thesis.tex": "years of work"}


def test_a_new_page_does_not_replace_someone_elses_file(tmp_path):
    write(tmp_path / "site", page="1")
    (tmp_path / "site/news").write_text("mine")
    with pytest.raises(UsageError, match="now needs that name"):
        write(tmp_path / "site", news="2")
    assert pages(tmp_path / "site") == {"page/index.html": "1", "news": "mine"}


def test_a_link_to_an_empty_folder_stays_a_link_and_the_folder_keeps_its_mode(tmp_path):
    (tmp_path / "www").mkdir(0o750)
    (tmp_path / "site").symlink_to("www")
    write(tmp_path / "site", page="1")
    assert (tmp_path / "site").is_symlink()
    assert pages(tmp_path / "www") == {"page/index.html": "1"}
    assert (tmp_path / "www").stat().st_mode & 0o777 == 0o750


def test_the_next_publishing_clears_a_killed_ones_draft_but_not_one_in_use(tmp_path):
    program = "import os, sys, arena.site.folder as f\nwith f.replacing(f.Path(sys.argv[1])): os._exit(9)"
    subprocess.run([sys.executable, "-c", program, tmp_path / "site"], check=False)
    [left] = tmp_path.glob(".arena-draft-*")
    with folder.replacing(tmp_path / "other") as draft:
        write(tmp_path / "site", page="1")
        assert draft.exists() and not left.exists()
    assert sorted(os.listdir(tmp_path)) == ["other", "site"]
