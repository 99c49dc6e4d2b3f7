"""The parameters in bot.yaml: reading them as people type them, and saving new values."""

import subprocess

import pytest

from arena.bots.bot_file import parameters_of, save_values
from arena.bots.parameters import Parameter, unset, with_arguments
from arena.errors import BotError

TYPED = """# Tuned on Tuesday
author: Zoë
parameters:
  wild: {value: 6, min: 0, max: 30}    # whole numbers stay whole
  bluff:
    min: 0
    Value: "0.1"
    max: 1
"""
WILD = Parameter("wild", 6, 0, 30)
BLUFF = Parameter("bluff", 0.1, 0.0, 1.0)


def read(folder, text):
    (folder / "bot.yaml").write_text(text)
    return parameters_of(folder)


def test_a_parameter_is_whole_only_if_all_its_numbers_are(tmp_path):
    found = read(tmp_path, TYPED + "  step: {value: \N{MINUS SIGN}1, min: -2, max: 1e-3}")
    assert found == [WILD, BLUFF, Parameter("step", -1, -2, 0.001)]
    assert [each.is_whole for each in found] == [True, False, False]
    assert [each.value_at(0.12345) for each in found] == [4, 0.123, -1.753]


def test_the_command_gets_each_parameter_that_it_does_not_set():
    values = {"wild": 6, "bluff": 0.1, "w": 1}
    assert unset(("./bot", "--wild=9"), values) == ("--bluff=0.1", "--w=1")
    assert unset(("./bot", "--w", "2"), values) == ("--wild=6", "--bluff=0.1")


@pytest.mark.parametrize("script", ["cd . && echo", 'echo "$@" | cat', "echo $1 $2"])
def test_arguments_reach_a_bot_behind_a_shell(script):
    command = with_arguments(("sh", "-c", script), ("--wild=6", "--name=;$0"))
    assert subprocess.check_output(command, text=True) == "--wild=6 --name=;$0\n"


@pytest.mark.parametrize(
    ("line", "told"),
    [
        (
            "wild: {value: 31, min: 0, max: 30}",
            "its value, 31, is outside its range, 0 to 30. Change the value, or widen",
        ),
        ("wild: {value: 3, min: 3, max: 3}", "its min, 3, is not below its max, 3"),
        ("wild: {value: 3, min: 0}", "max: this is missing. Add it. It is the highest value"),
        ("wild: 6", "Write it like {value: 6, min: 0, max: 30}"),
        ("wild: {value: '0,5', min: 0, max: 1}", "'0,5' is not a number. Write it like 12 or 0.5"),
        ("wild: {value: nan, min: 0, max: 1}", "'nan' is not a number"),
        ("wild: {value: [1], min: 0, max: 1}", "found a list"),
        ("--wild: {value: 0, min: 0, max: 1}", "'--wild' cannot be the name of an argument"),
        ("wild: {value: 0, min: 0, max: 1, step: 1}", "unknown key 'step'"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_its_fix(tmp_path, line, told):
    with pytest.raises(BotError, match=r"^bot\.yaml:2: ") as error:
        read(tmp_path, f"parameters:\n  {line}\n")
    assert told in str(error.value)


def test_too_many_are_refused(tmp_path):
    with pytest.raises(BotError, match="over 100 entries"):
        read(tmp_path, "parameters:\n" + "".join(f"  p{n}: {{value: 0, min: 0, max: 1}}\n" for n in range(101)))


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t").encode("utf-16"),
        lambda text: text.replace(": ", ":\xa0").rstrip().encode(),
    ],
)
def test_saving_changes_only_the_values(tmp_path, saved):
    file = tmp_path / "bot.yaml"
    file.write_bytes(saved(TYPED))
    save_values(file, [WILD, BLUFF], {"wild": 12, "bluff": 0.0})
    assert file.read_bytes() == saved(TYPED.replace("value: 6", "value: 12").replace('"0.1"', "0.0"))
    assert list(tmp_path.iterdir()) == [file]


def test_values_on_one_line_are_saved(tmp_path):
    template = '{"parameters": {"a": {"value": %s, "min": 0, "max": 99}, "b": {"value": %s, "min": 0, "max": 99}}}'
    save_values(tmp_path / "bot.yaml", read(tmp_path, template % (1, 22)), {"a": 33, "b": 4})
    assert (tmp_path / "bot.yaml").read_text() == template % (33, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("parameters:\n  wild: &same {value: 6, min: 0, max: 30}\n  other: *same\n", "an alias shares a value"),
        (TYPED.replace("max: 30", "max: 10"), "have been edited"),
    ],
)
def test_what_cannot_be_saved_leaves_the_file_as_it_was(tmp_path, text, cause):
    read(tmp_path, text)
    with pytest.raises(BotError, match=cause):
        save_values(tmp_path / "bot.yaml", [WILD], {"wild": 12})
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]
