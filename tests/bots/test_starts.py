"""Entries as people lay them out, each built and greeted in a real sandbox."""

import shlex

import pytest

from arena.bots.build import Builder
from arena.errors import BotError
from arena.model.bot import Bot
from arena.model.settings import Limits
from arena.referee import executor as executor_module
from arena.referee.executor import BotExecutor
from arena.sandbox.sandbox import Sandbox
from arena.uno import Rules
from tests.bots.packing import write
from tests.harness import need, policy

pytestmark = pytest.mark.slow

READY = '"{\\"action\\":\\"ready\\"}"'
PYTHON = f"import sys\nif 'legal' in sys.stdin.readline(): print({READY}, flush=True)\n"
SHELL = f"read -r legal\necho {READY}\n"
C = f'#include <stdio.h>\nint main(void) {{ if (getc(stdin) < 0) puts("no legal"); puts({READY}); }}\n'
OTHER_C = '#include <stdio.h>\nint main(void) { puts("all passed"); }\n'
RUST = f'fn main() {{ println!("{{}}", {READY}) }}'
GO_KIT = f'package table\nimport "fmt"\nfunc Sit() {{ fmt.Println({READY}) }}\n'
CMAKE = "cmake_minimum_required(VERSION 3.5)\nproject(owl C)\nadd_definitions(-DDEPTH=3)\nadd_executable(owl owl.c)\n"


def java(name, before="", package=""):
    body = f"public static void main(String[] a) throws Exception {{ {before} System.out.println({READY}); }}"
    return f"{package} public class {name} {{ {body} }}"


def go(kit):
    return f'package main\nimport "{kit}"\nfunc main() {{ table.Sit() }}\n'


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(policy("full")) as sandbox:
        yield sandbox


@pytest.fixture
def entered(sandbox, tmp_path):
    def entered(files):
        builder = Builder(tmp_path)
        return BotExecutor(sandbox, builder), Bot("owl", builder.snapshots.add(write(tmp_path / "owl", files)))

    return entered


LAYOUTS = {
    "a helper script": ({"match.sh": "./engine 'python3 Owl.py'", "Owl.py": PYTHON}, "python3 Owl.py"),
    "a wrapper": ({"start.sh": "exec python3 Owl.py", "Owl.py": PYTHON}, "sh start.sh"),
    "a relay": ({"main.py": "import os, sys\nsys.stdin\nos.system('sh run.sh')", "run.sh": SHELL}, "sh run.sh"),
    "a library": ({"six.py": "import sys; sys.stdin", "a.py": "input()", "Owl.py": PYTHON}, "python3 Owl.py"),
    "an empty main": ({"main.py": "", "ai/owl.py": PYTHON}, "python3 ai/owl.py"),
    "a copy": ({"a.py": PYTHON, "b.py": PYTHON}, "python3 a.py"),
    "a relative import": (
        {"owl/main.py": f"from . import rules\n{PYTHON}", "owl/rules.py": "", "notes.txt": ""},
        "python3 -m owl.main",
    ),
    "a package in src": (
        {"src/owl/__main__.py": f"import owl.rules\n{PYTHON}", "src/owl/rules.py": "", "src/owl/__init__.py": ""},
        'run_module("owl.__main__"',
    ),
    "pyproject's script": (
        {"pyproject.toml": '[project.scripts]\nowl = "cli:go"', "cli.py": f"def go(): print({READY})"},
        "from cli import go",
    ),
    "npm's start": (
        {"package.json": '{"scripts": {"start": "node a.js x"}}', "a.js": f"process.argv[2] && console.log({READY})"},
        "node a.js x",
        "node",
    ),
    "make's other program": (
        {"owl.c": C, "unit.c": OTHER_C, "owl": b"\xcf\xfa\xed\xfe", "Makefile": "all: owl unit\r\n"},
        "./owl",
        "make",
    ),
    "make's last goal": ({"a.c": C, "z.c": C + "\n", "Makefile": "all: z a"}, "./a", "make"),
    "make's computed name": ({"a.c": C, "Makefile": "all:\n\tcc -o $(shell echo owl) a.c"}, "./owl", "make"),
    "a name that is not UTF-8": ({"a.c": C, "Makefile": b"all:\n\tcc -o owl\xe9 a.c"}, "./owl", "make"),
    "make with run": ({"a.c": C, "Makefile": "owl:\n\tcc -o owl a.c", "bot.yaml": "run: owl x"}, "./owl x", "make"),
    "a build with no run": ({"a.c": C, "b.sh": "cc a.c", "bot.yaml": "build: sh b.sh"}, "./a.out", "cc"),
    "cmake": ({"CMakeLists.txt": CMAKE, "owl.c": f"int depth = DEPTH;\n{C}"}, "./cmake-output/owl", "cmake"),
    "cmake that is not needed": ({"CMakeLists.txt": CMAKE, "owl.c": C}, "./bot", "cc"),
    "headers": (
        {"a.c": f"#include <deck/card.h>\n{C}", "vendor/deck/card.h": "", "vendor/stdio.h": "#error"},
        "./bot",
        "cc",
    ),
    "a cargo workspace": (
        {
            "Cargo.toml": '[workspace]\nmembers = ["owl"]',
            "owl/Cargo.toml": '[package]\nname = "owl"\nversion = "0.1.0"',
            "owl/src/main.rs": RUST,
        },
        "./target/release/owl",
        "cargo",
    ),
    "go's relative import": ({"owl.go": go("./table"), "table/a.go": GO_KIT}, "./bot", "go"),
    "a GOPATH": ({"owl.go": go("table"), "src/table/a.go": GO_KIT}, "./bot", "go"),
    "a forgotten go.mod": ({"owl.go": go("example.org/owl/table"), "table/a.go": GO_KIT}, "./bot", "go"),
    "maven, with a class that does not compile": (
        {
            "src/main/java/ai/Owl.java": java("Owl", 'Owl.class.getResourceAsStream("/book").read();', "package ai;"),
            "src/main/java/ai/Checks.java": "package ai; import org.junit.Test; class Checks {}",
            "src/main/resources/book": "1",
        },
        "src/main/resources ai.Owl",
        "javac",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_start_is_found(entered, layout):
    files, command, *tools = LAYOUTS[layout]
    need(*tools)
    executor, bot = entered(files)
    assert executor.startup_check(bot, Rules(), Limits()) is None
    assert command in shlex.join(executor.program(bot).recipe.run)


def test_the_answer_is_kept_with_its_warning_until_the_bot_is_pruned(entered, monkeypatch):
    files = {"main.py": "import no_such_engine", "owl.py": PYTHON}
    executor, bot = entered(files)
    first = executor.program(bot)
    assert "It starts from 'owl.py', because 'main.py' did not answer" in first.notes[0]
    monkeypatch.setattr(BotExecutor, "_greet", lambda *_: pytest.fail("it was tried again"))
    assert entered(files)[0].program(bot) == first
    executor.builder.delete([bot.hash], drafts=False)
    assert not list(executor.builder.builds.iterdir())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.py": f"1 +\n{PYTHON}", "sample.py": PYTHON}, ["SyntaxError", "`python3 sample.py` answers `hello`"]),
        ({"owl.py": "1 / 0", "examples/sample.py": PYTHON}, ["ZeroDivisionError"]),
        ({"match.sh": "./engine owl.py", "owl.py": f"1 / 0\n{PYTHON}"}, ["ZeroDivisionError"]),
        ({"main.c": "int main() { oops }", "sample.sh": SHELL}, ["Its build", "oops"]),
        ({"a.py": "", "b.py": "print(1)"}, ["None of 'a.py' and 'b.py' answers"]),
        ({"a.c": C, "Makefile": "zip:\n\ttrue"}, ["made no program"]),
    ],
    ids=lambda value: next(iter(value)),
)
def test_nothing_stands_in_for_a_broken_bot_and_its_own_fault_is_shown(entered, files, expected):
    need("cc", "make")
    executor, bot = entered(files)
    failure = executor.startup_check(bot, Rules(), Limits())
    assert all(text in failure for text in expected), failure


def test_a_bot_that_needs_more_time_than_the_search_gives_keeps_its_program(entered, monkeypatch):
    monkeypatch.setattr(executor_module, "_SEARCH_LIMITS", Limits(startup_ms=200))
    slow = f"import time\nwhile time.process_time() < 0.6: pass\nprint({READY})"
    executor, bot = entered({"main.py": slow, "sample.sh": SHELL})
    assert executor.program(bot).recipe.run == ("python3", "main.py")


def test_two_bots_that_both_answer_are_not_guessed_between(entered):
    executor, bot = entered({"v1.py": PYTHON, "v2.py": f"{PYTHON}# better"})
    with pytest.raises(BotError, match=r"'v1.py' or 'v2.py': each answers `hello`.*bot.yaml"):
        executor.program(bot)
