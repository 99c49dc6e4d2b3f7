import pytest

from tests.harness import policy


def attempts_in(report):
    return report.partition("a bot cannot\n")[2].partition("\n\n")[0].splitlines()


@pytest.mark.parametrize("level", ["full", "confined"])
def test_each_guarantee_holds(folder, level):
    policy(level)
    folder.env["ARENA_SANDBOX"] = level
    report = folder.arena("doctor").stdout
    assert f"{level}: works" in report and f"will be used, {level}" in report and "ok   Python: Python 3" in report
    assert len(attempts_in(report)) == 14 and "BAD" not in report and "ok   every limit can be measured" in report


def test_each_attempt_gets_through_with_no_sandbox(folder):
    done = folder.arena("doctor", "--no-sandbox", status=1)
    assert [line.endswith("it got through") for line in attempts_in(done.stdout)] == [True] * 14
    assert "Do not run strangers' bots like this" in done.stderr
