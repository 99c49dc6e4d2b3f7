import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from arena.bots.requirements import unmet_requirements
from tests.bots.packing import write
from tests.harness import ROOT

LISTED = "NumPy>=1\nowlnet==2.0\n"
JUNIT = "<dependency><artifactId>junit</artifactId><scope>test</scope></dependency>"


def lacking(folder, files):
    sentences = unmet_requirements(write(folder, files), Path(sys.executable))
    return [sentence.partition("installed: ")[2].partition(". ")[0] or sentence for sentence in sentences]


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": LISTED},
        {"Requirements.txt": "\ufeff" + LISTED.replace("\n", "\r\n")},
        {"requirements.txt": LISTED.encode("utf-16")},
        {"requirements.txt": "# Zoé's\n\n owlnet [fast] == 2 # ours \\\n    --hash=sha256:1\n-e .".encode("cp1252")},
        {"requirements.txt": "-r more.txt\nwinonly; sys_platform == 'win32'", "more.txt": LISTED},
        {"pyproject.toml": '[project]\ndependencies = ["numpy", "owlnet", 3]'},
        {"package.json": '{"dependencies": {"owlnet": "1", "@a/b": "1"}}', "node_modules/@a/b/index.js": ""},
        {"pom.xml": f"{JUNIT}<dependency><artifactId>owlnet</artifactId></dependency>"},
    ],
)
def test_what_is_lacking_is_named_however_it_is_listed(tmp_path, files):
    assert lacking(tmp_path, files) == ["owlnet"]


def test_a_name_that_cannot_be_printed_is_escaped(tmp_path):
    assert lacking(tmp_path, {"package.json": r'{"dependencies": {"\ud800\u001b": ""}}'}) == [r"\ud800\x1b"]


def test_another_version_is_named(tmp_path):
    assert lacking(tmp_path, {"requirements.txt": "numpy<1"}) == [f"numpy<1 (it has {version('numpy')})"]


@pytest.mark.parametrize("brought", ["OwlNet-2.0.dist-info/METADATA", "owlnet/__init__.py", "owlnet.py"])
def test_a_package_that_the_bot_brings_is_not_lacking(tmp_path, brought):
    assert lacking(tmp_path, {"requirements.txt": LISTED, brought: ""}) == []


def test_a_run_says_so_before_it_plays_even_if_the_bot_starts(folder):
    write(folder / "owl", {"bot.py": (ROOT / "bots/starters/python/bot.py").read_text(), "requirements.txt": LISTED})
    warnings = folder.contest({"a": "owl", "b": "owl"}).run().stderr
    assert " ".join(warnings.split()).count("a and b: requirements.txt asks for what the contest lacks") == 1
