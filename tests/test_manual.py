"""The manual names every command, key and route, and its links lead somewhere."""

import re

import pytest

from arena.bots.bot_file import BotFile
from arena.tournament.file import json_schema
from tests.harness import ROOT
from tests.server.application import routes

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("protocol/*.md")),
]


def text_of(*pages):
    return "\n".join((ROOT / page).read_text("utf-8") for page in pages)


def keys_in(schema):
    models = [schema, *schema.get("$defs", {}).values()]
    return {key for model in models for key in model.get("properties", {})}


def undocumented(keys, text):
    """The keys that are neither in code quotes nor in an example."""
    return sorted(key for key in keys if not re.search(rf"`{key}`|\b{key}: ", text))


def test_the_manual_groups_the_commands_as_help_does(folder):
    sections = folder.arena("--help").stdout.split("\n\n")[3:]
    in_help = [re.findall(r"^  (\w+) ", section, re.MULTILINE) for section in sections]
    rows = re.findall(r"^\|.*`arena .*", text_of("docs/commands.md").partition("\n## ")[0], re.MULTILINE)
    assert in_help == [re.findall(r"`arena (\w+)`", row) for row in rows]
    assert in_help[0][0] == "new"


def test_every_key_of_the_tournament_file_is_documented():
    pages = "docs/tournament-file.md", "docs/server.md", "docs/hosting.md", "protocol/README.md", "protocol/rules.md"
    keys = keys_in(json_schema())
    assert {"games_per_bot", "move_ms", "stacking", "client_id"} <= keys
    assert undocumented({*keys, "no_such_key"}, text_of(*pages)) == ["no_such_key"]


def test_every_key_of_a_bots_file_is_documented():
    keys = keys_in(BotFile.model_json_schema())
    assert {"run", "max"} <= keys
    assert undocumented(keys, text_of("docs/packaging.md", "docs/tuning.md")) == []


def test_every_route_is_documented():
    """The API's routes are listed whole, and the pages by their first part."""
    documented = set(re.findall(r"`(?:GET |POST )?/([^`]+)`", text_of("docs/server.md")))
    served = [route for route in routes() if not route.startswith("^")]  # that one is the site itself
    wanted = {re.sub("<.*?>", "ID", route) if route.startswith("api/") else route.partition("/")[0] for route in served}
    assert documented == wanted


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"
