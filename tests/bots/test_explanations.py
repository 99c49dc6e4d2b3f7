import pytest

from arena.bots.build import Builder
from arena.bots.explanations import SANDBOX, advice_for, explaining_line
from arena.model.bot import Bot
from arena.practice.check import check
from arena.referee.executor import BotExecutor
from arena.render.check import full_report, headline
from arena.sandbox.sandbox import Sandbox
from tests.bots.packing import write
from tests.harness import policy


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("KeyError: 1\n\nDuring handling:\n  raise ValueError\n", "json.decoder.JSONDecodeError: no", "\n"),
        ("", 'Exception in thread "main" java.lang.NullPointerException', "\n\tat Owl.main(Owl.java:3)"),
        ("  throw new Error(x);\n  ^\n\n", "TypeError: x is null", "\n    at a.js:1\n\nNode.js v20.1.0"),
        ("a.c: In function 'main':\n", "a.c:1:9: error: 'x' undeclared", "\na.c:2:1: error: b\nmake: *** Error 1"),
        ("# command-line-arguments\n", "./a.go:3:2: undefined: x", "\n./a.go:4:2: undefined: y"),
        ("", "panic: runtime error: index out of range", "\n\ngoroutine 1 [running]:"),
        ("", "thread 'main' panicked at a.rs:1:1:\nno card", "\nnote: run with `RUST_BACKTRACE=1`"),
        ("thinking\n", "cannot go on", "\n"),
    ],
)
def test_the_line_that_explains_a_failure(before, line, after):
    assert explaining_line(before + line + after) == line.replace("\n", " ")


def test_a_download_is_explained_and_an_ordinary_error_is_not_blamed_on_the_sandbox():
    assert "no network" in advice_for("WARNING: Retrying: [Errno -3] Temporary failure in name resolution")
    assert advice_for("FileNotFoundError: [Errno 2] No such file or directory: 'book.txt'") is None


@pytest.mark.slow
@pytest.mark.parametrize("level", ["full", "confined"])
@pytest.mark.parametrize(
    ("code", "advice"),
    [("open('log', 'w')", "write only under $TMPDIR"), ("import multiprocessing as m; m.Pool(1)", "one process")],
)
def test_when_the_sandbox_is_the_cause_no_command_outside_it_is_offered(tmp_path, level, code, advice):
    builder = Builder(tmp_path)
    bot = Bot("owl", builder.snapshots.add(write(tmp_path / "owl", {"bot.py": code})))
    with Sandbox(policy(level)) as sandbox:
        result = check(bot, [], BotExecutor(sandbox, builder))
    report = "\n".join(text.plain for text in full_report(result))
    assert SANDBOX in report and advice in report and "arena replay" not in report
    assert "Error: [Errno" in headline(result) and "Errno" not in result.fault.detail
