"""PATH@REVISION."""

import json
import subprocess

import pytest

from tests.harness import need

BOT = """import json, sys
print("version %s", file=sys.stderr)
for message in map(json.loads, sys.stdin):
    if "legal" in message:
        print(json.dumps(message["legal"][0]), flush=True)
"""


def git(folder, *arguments):
    identity = "-c", "user.name=Author", "-c", "user.email=author@example.org"
    return subprocess.run(["git", *identity, *arguments], cwd=folder.path, capture_output=True, check=True).stdout


@pytest.fixture
def author(folder):
    need("git")
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "--message", "Start")
    for version in ("one", "two", "edited"):
        folder.write("my bots/me@home/bot.py", BOT % version)
        folder.write("single.py", BOT % version)
        if version != "edited":
            git(folder, "add", ".")
            git(folder, "commit", "--message", version)
    return folder


@pytest.mark.parametrize("path", ["my bots/me@home", "single.py"])
def test_a_revision_plays_as_it_was_and_the_checkout_is_untouched(author, path):
    before = git(author, "status", "--porcelain"), git(author, "reflog")
    for revision, version in {"@HEAD~1": "one", "@HEAD@{0}": "two", "": "edited"}.items():
        assert f"version {version}" in author.arena("watch", path + revision, "--rounds", 1, "--no-review").stdout
    assert (git(author, "status", "--porcelain"), git(author, "reflog")) == before


def test_a_revision_is_named_in_a_comparison_and_has_the_hash_of_its_files(author):
    git(author, "checkout", ".")
    for path in ("my bots/me@home", "single.py"):
        author.arena("compare", path, f"{path}@HEAD", "--games", 2, "--rounds", 1, "--results", "results")
        game = author.games()[0]
        assert game["bots"][1] == game["bots"][0] + "@HEAD" and len(set(game["hashes"])) == 1


def test_a_revision_is_handed_in_under_the_bots_own_name(author):
    author.arena("submit", "single.py@HEAD~1")
    assert [file.read_text() for file in (author / "submissions/single").iterdir()] == [BOT % "one"]
    assert [each["version"] for each in json.loads(author.arena("history", "single", "--format", "json").stdout)] == [1]


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("single.py@HEAD~9", "has no revision 'HEAD~9'. Name a commit, a branch or a tag"),
        ("single.py@--output=x", "has no revision '--output=x'"),
        ("single.py@HEAD~2", "Name a revision in which it was committed"),
        ("missing@HEAD", "is not a file, a folder or a known bot"),
    ],
)
def test_a_revision_that_is_not_there_is_named(author, typed, told):
    assert told in author.arena("compare", "single.py", typed, status=2).stderr


def test_a_folder_with_no_repository_is_told_how_to_start_one(folder):
    need("git")
    folder.write("owl/bot.py", BOT)
    folder.env["GIT_CEILING_DIRECTORIES"] = str(folder.path)
    assert "git init" in folder.arena("check", "owl@HEAD", status=2).stderr
