import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.model.bot import Bot
from arena.model.settings import Limits, Settings
from arena.practice.check import check
from arena.render.check import full_report
from arena.uno import Rules
from tests.harness import ARENA, ROOT, actor, need

pytestmark = pytest.mark.slow

SHORT = Settings(name="cup", rules=Rules(rounds=2, max_turns=200))


def checked(executor, entry, *tournaments):
    bot = Bot("mine", executor.builder.snapshots.add(Path(entry["path"])), tuple(entry["run"]))
    result = check(bot, tournaments or [SHORT], executor)
    return result, "\n".join(text.plain for text in full_report(result))


@pytest.mark.parametrize("seats", [2, 4, 10])
def test_a_bot_meets_every_phase_and_a_huge_hand(executor, seats):
    result, report = checked(executor, actor(), SHORT.model_copy(update={"seats": seats}))
    assert result.passed and result.warnings() == []
    assert "in the phases catch, color, drawn, penalty and play" in report
    assert {each.trial.settings.seats for each in result.findings} == {2, 4, 10}
    assert max(each.most_cards for each in result.findings) > (50 if seats < 10 else 25)
    assert "of 10,000 allowed" in report and "MB, of 512" in report
    result.findings[0].memory_mb = 500
    assert ["close to `memory_mb`" in warning for warning in result.warnings()] == [True]


@pytest.mark.parametrize(("role", "warning"), [("quiet", "did not call UNO"), ("hoarder", "when it could have played")])
def test_a_bad_habit_is_a_warning(executor, role, warning):
    result, report = checked(executor, actor(role))
    assert result.passed and len(result.warnings()) == 1 and warning in report


def test_drawing_by_choice_is_no_bad_habit_in_a_bot_that_wins(executor):
    result, _ = checked(executor, actor("saves_wilds"))
    assert result.total("draws_by_choice") > 0.15 * result.total("decisions") and result.warnings() == []


def test_the_contests_limits_apply(executor):
    strict = SHORT.model_copy(update={"limits": Limits(move_ms=5, bank_ms=20)})
    result, report = checked(executor, actor("sleepy", 15), strict)
    assert not result.passed and "mine: timeout" in report


def test_a_table_that_the_contest_does_not_have_only_warns(executor):
    result, report = checked(executor, actor("two_seats_only"))
    assert result.passed and "failed a table of 4 (this contest has no games with that many seats)" in report
    assert not checked(executor, actor("two_seats_only"), SHORT, SHORT.model_copy(update={"seats": 3}))[0].passed


def test_a_failure_shows_the_evidence_and_a_command_that_repeats_it(folder):
    folder.contest({"mine": actor("gullible")})
    report = folder.arena("check", "mine", "--contest", "tournaments.yaml", status=1).stdout
    for expected in ("FAILED unknown fields and events", 'Request: {"type":"turn"', "KeyError: 'applause'"):
        assert expected in report
    [command] = [line for line in report.splitlines() if "arena replay" in line]
    sent = folder.arena(*command.partition("|")[0].split()[1:]).stdout
    bot = [sys.executable, ROOT / "tests/programs/actor/actor.py", "gullible"]
    assert "KeyError: 'applause'" in subprocess.run(bot, input=sent, capture_output=True, text=True).stderr


def test_the_commands_that_repeat_a_compiled_bots_failure_build_it_first(folder):
    need("cc")
    folder.arena("new", "mine", "--lang", "c")
    source = (folder / "mine/bot.c").read_text()
    folder.write("mine/bot.c", source.replace("return best;", "exit(7);"))
    report = folder.arena("check", "mine", status=1).stdout
    script = (
        report.partition("in the bot's folder:")[2]
        .partition("\n\n")[0]
        .replace("arena replay", f"{shlex.join(ARENA)} replay")
    )
    assert subprocess.run(["sh", "-c", script], cwd=folder / "mine").returncode == 7


@pytest.mark.parametrize(
    ("role", "limits", "advice"),
    [
        (["crash_in_game", 2], {}, "had played 1 before it"),
        (["unflushed"], {"bank_ms": 100}, "test the fix with `arena check`"),
        (["sleepy", 40], {"bank_ms": 200}, "Its slow moves used up `bank_ms`"),
        (["keeps_a_log"], {}, "write only under $TMPDIR"),
        (["short_buffer"], {}, "KiB: is its buffer large enough?"),
    ],
    ids=str,
)
def test_the_advice_fits_the_cause(executor, role, limits, advice):
    assert advice in checked(executor, actor(*role), SHORT.model_copy(update={"limits": Limits(**limits)}))[1]


def test_java_saved_on_windows_builds(executor, tmp_path):
    need("javac")
    folder = shutil.copytree(ROOT / "bots/starters/java", tmp_path / "bot")
    (folder / "Bot.java").write_bytes("// Zoé\n".encode("cp1252") + (folder / "Bot.java").read_bytes())
    assert executor.startup_check(Bot("mine", executor.builder.snapshots.add(folder)), Rules(), Limits()) is None
