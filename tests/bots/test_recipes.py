import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from arena.bots import SnapshotStore
from arena.bots.bot_file import credits_of
from arena.bots.commands import command
from arena.bots.recipes import possible_starts
from arena.errors import BotError
from tests.bots.packing import write, zipped

STARTERS = Path(__file__).parents[2] / "bots/starters"
C = '#include <stdio.h>\nint main(void) { puts("ok"); }\n'
GO = 'package main\nfunc main() { print("") }\n'
JAVA = 'public class Bot { public static void main(String[] a) { System.out.println("ok"); } }\n'
NATIVE = Path(shutil.which("true")).read_bytes()
WINDOWS = b"MZ\x90\0" + bytes(60)
MAC = b"\xcf\xfa\xed\xfe\x0c\0\0\x01"


@pytest.fixture
def snapshot_of(tmp_path):
    snapshots = SnapshotStore(tmp_path / "snapshots")
    return lambda files: snapshots.folder(snapshots.add(write(tmp_path / "bot", files)))


def recipe(folder, run=None, build=None):
    """The first recipe that would be tried."""
    return possible_starts(folder, run, build)[0].recipes[0]


def typed(found):
    return " && ".join(map(shlex.join, [*found.build, found.run]))


@pytest.mark.parametrize(
    "files",
    [
        {
            "my bot.sh": "\ufeff#!/bin/sh\r\n. ./lib.sh\r\nif true; then\r\n say\r\nfi\r\n",
            "lib.sh": "say() { echo ok; }\r\n",
        },
        {"bot": "#!/home/ada/env/bin/python3.9\r\nprint('ok')\r\n"},
        {"random.py": "import random\nprint(random.choice(['ok']))"},
        {"owl/__init__.py": "", "owl/__main__.py": "from . import say", "owl/say.py": "print('ok')"},
        {"-bot.js": "import fs from 'fs';\nconsole.log('ok');"},
        {"src/a.c": '#include "b.h"\nint main(){b();}', "src/b.c": C.replace("main", "b"), "include/b.h": "int b();"},
        {"a.cpp": 'extern "C" int b();\nint main(){b();}', "b.c": C.replace("main", "b"), "bot/data": ""},
        {"doe_123_Bot-1.java": "\ufeff// class é\npackage uno.ai;\nclass Card {}\n" + JAVA},
        {"Cargo.toml": '[package]\nname = "owl"\nversion = "0.1.0"', "src/main.rs": 'fn main() { println!("ok") }'},
    ],
    ids=lambda files: next(iter(files)),
)
@pytest.mark.slow
def test_awkward_bots_really_run(snapshot_of, files):
    folder = snapshot_of(files)
    found = recipe(folder, None, None)
    for step in (*found.build, found.run):
        if "/" not in step[0] and not shutil.which(step[0]):
            pytest.skip(f"{step[0]} is not installed")
        done = subprocess.run(step, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr
    assert done.stdout == "ok\n"


@pytest.mark.parametrize(
    ("files", "language", "commands"),
    [
        ({"main.py": "import bot", "bot.py": "input()"}, "python", "python3 main.py"),
        ({"bot.py": "__main__", "evolve.py": "import bot", "test_bot.py": ""}, "python", "python3 bot.py"),
        ({"owl.py": "sys.stdin", "plot.py": "", "Makefile": "test:\n\tpytest"}, "python", "python3 owl.py"),
        ({"run.sh": "exec python3 main.py -x", "main.py": ""}, "shell", "sh run.sh"),
        ({"a.js": "require('./b')", "b.js": "", "node_modules/x/index.js": ""}, "javascript", "node a.js"),
        ({"package.json": '{"main": "./lib/x.js"}', "lib/x.js": "", "a.js": ""}, "javascript", "node lib/x.js"),
        ({"owl": "#!/usr/bin/env -S perl -w\n"}, "perl", "perl -w owl"),
        ({"owl.jar": zipped({"a": ""})}, "java", "java -jar owl.jar"),
        ({"Owl.class": b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x04main"}, "java", "java -cp . Owl"),
        (
            {"Bot.java": JAVA, "BotTest.java": "", "lib/g.jar": ""},
            "java",
            "javac -encoding UTF-8 -cp .:lib/g.jar -d . Bot.java && java -cp .:lib/g.jar Bot",
        ),
        (
            {"Zoé.java": JAVA.replace("Bot", "Zoé")},
            "java",
            "javac -encoding UTF-8 -cp . -d . 'Zoé.java' && java -cp . 'Zoé'",
        ),
        (
            {"Bot.java": f"// Zoé\n{JAVA}".encode("cp1252")},
            "java",
            "javac -encoding Cp1252 -cp . -d . Bot.java && java -cp . Bot",
        ),
        ({"package.json": '\ufeff{"main": "é.js"}', "é.js": "", "a.js": ""}, "javascript", "node 'é.js'"),
        ({"owl.py": "", "old/main.py": ""}, "python", "python3 owl.py"),
        ({"a.go": GO, "b.go": "package main", "b_test.go": ""}, "go", "go build -o bot a.go b.go && ./bot"),
        ({"go.mod": "module x", "cmd/x/a.go": GO}, "go", "go build -o bot ./cmd/x && ./bot"),
        (
            {"a.c": C, "old.c": "// " + C.replace("\n", " "), "a.exe": WINDOWS},
            "c",
            "cc -O2 -o bot a.c old.c -lm -pthread && ./bot",
        ),
        ({"owl": NATIVE, "owl.exe": WINDOWS}, "native", "./owl"),
        ({"a.c": C, "bot.yaml": "build: gcc -o owl a.c"}, "c", "gcc -o owl a.c && ./owl"),
        ({"a.c": C, "bot.yaml": "run: ./bot -x"}, "c", "cc -O2 -o bot a.c -lm -pthread && ./bot -x"),
        ({"a.c": C, "Bot.yml": "run: out/a\nbuild: sh b.sh"}, "c", "sh b.sh && out/a"),
        (
            {"Bot.java": JAVA, "bot.yaml": "run: java Bot"},
            "java",
            "javac -encoding UTF-8 -cp . -d . Bot.java && java Bot",
        ),
        ({"a.py": "", "b.py": "", "bot.yaml": "run: python a.py"}, "python", "python3 a.py"),
        ({"a.py": "", "b.py": "", "bot.yaml": "run: ./a.py 'x y'"}, "python", "python3 a.py 'x y'"),
        ({"a.pl": "", "bot.yaml": "run: perl a.pl 5"}, "perl", "perl a.pl 5"),
        ({"main.rb": "", "b.rb": "", "bot.yaml": "run: ruby -w b.rb"}, "ruby", "ruby -w b.rb"),
        ({"owl": "#!/usr/bin/env -S perl -w\n", "bot.yaml": "run: ./owl 5"}, "perl", "perl -w owl 5"),
        ({"bot.yaml": "run: jq -c '.legal[0] | .'"}, "other", "jq -c '.legal[0] | .'"),
    ],
)
def test_what_is_worked_out(snapshot_of, files, language, commands):
    found = recipe(snapshot_of(files), None, None)
    assert (found.language, typed(found)) == (language, commands)


def test_the_organiser_outranks_the_author(snapshot_of):
    said = 'run: python3 a.py\nbuild: make\nauthor: [Ada, Zoé]\ndescription: "Two\\nlines\\e"'
    folder = snapshot_of({"a.py": "", "bot.yaml": said})
    assert typed(recipe(folder, ("node", "b.js"), None)) == "make && node b.js"
    assert typed(recipe(folder, None, ("sh", "b.sh"))) == "sh b.sh && python3 a.py"
    assert credits_of(folder) == ("Ada, Zoé", "Two lines\\x1b")


def test_a_lone_file_saved_as_text_plays(snapshot_of):
    assert typed(recipe(snapshot_of({"owl.py.txt": "x"}))) == "python3 owl.py"


def test_a_command_may_name_the_folder_that_was_unwrapped(snapshot_of):
    assert typed(recipe(snapshot_of({"engine/a.py": ""}), ("python3", "engine/a.py"), None)) == "python3 a.py"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bot.xyz": ""}, "among 'bot.xyz'.*bot.yaml"),
        ({"essay.pdf": ""}, "among 'essay.pdf'.*the wrong file"),
        ({"bot.ipynb": "{}"}, "export it as a .py"),
        ({"bot.py.txt": "", "data.bin": ""}, "Take the '.txt' off the name of 'bot.py.txt'"),
        ({"Main.hs": "main = pure ()"}, "'Main.hs' is in Haskell, which the contest does not build or run"),
        ({"Program.cs": "System.Console.ReadLine();"}, "no top-level statements"),
        ({"bot.exe": WINDOWS}, "built for Windows"),
        ({"bot": MAC, "bot.yaml": "run: ./bot"}, "built for macOS on ARM64"),
        ({"bot": b"\x7fELF\x02\x01" + bytes(12) + b"\xf3\0"}, "built for Linux on RISC-V"),
        ({"a.py": "", "bot.yaml": "#\nauthor: Zoé".encode("cp1252")}, "^bot.yaml:2: .*save it as UTF-8"),
        ({"a.py": "", "bot.yaml": "run: ./gone"}, "not among the bot's files"),
        ({"a.py": "", "bot.yaml": "\nauthr: Ada"}, "^bot.yaml:2: unknown key 'authr'. Did you mean 'author'"),
    ],
)
def test_what_cannot_be_worked_out(snapshot_of, tmp_path, files, message):
    with pytest.raises(BotError, match=message) as caught:
        recipe(snapshot_of(files), None, None)
    assert str(tmp_path) not in str(caught.value)


def test_a_manifest_that_would_exhaust_its_parser_is_not_read(snapshot_of):
    assert recipe(snapshot_of({"Cargo.toml": '[package]\nname = "a"\n' + "a." * 500 + "a = 1"})).run == ()


def test_only_a_few_of_many_files_are_tried_and_those_like_a_bot_come_first(snapshot_of):
    files = {f"a{number}.py": "input()" for number in range(30)} | {"z.py": "input() == 'legal'"}
    starts = possible_starts(snapshot_of(files))
    assert len(starts) == 8 and starts[0].recipes[0].run == ("python3", "z.py")


@pytest.mark.parametrize("text", ["a && b", "a|b", "a > log", "a; b", "cc *.c", "a $HOME", "X=1 a", "cd x", "a\nb"])
def test_the_command_that_is_suggested_for_a_shell_is_accepted(text):
    with pytest.raises(ValueError, match="needs a shell") as caught:
        command(text)
    assert command(str(caught.value).partition("Write: ")[2]) == ("sh", "-c", text.replace("\n", " && "))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 'b", "not closed"),
        ("python3 src\\a.py", "backslash"),
        (["python3 a.py"], "its own item"),
        ("a \0", "control"),
        pytest.param("a" * 10_001, "over 10,000 characters", id="long"),
    ],
)
def test_other_bad_commands(text, message):
    with pytest.raises(ValueError, match=message):
        command(text)


@pytest.mark.parametrize("language", ["python", "javascript", "java", "c", "cpp", "rust", "go", "shell"])
def test_a_starter_is_recognised_with_or_without_its_commented_lines(tmp_path, language):
    folder = shutil.copytree(STARTERS / language, tmp_path / "bot")
    bare = recipe(folder, None, None)
    assert credits_of(folder) == ("", "")
    write(folder, {"bot.yaml": re.sub(r"(?m)^# (?=\w+:)", "", (folder / "bot.yaml").read_text())})
    told = recipe(folder, None, None)
    assert (bare.language, told.language, told.run) == (language, language, bare.run)
    assert credits_of(folder)[0] == "Your name"


KOTLIN = "fun main() {}"
CSHARP = "class A { static void Main() {} }"


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"bot.ts": "stdin legal", "dist/out/a.js": ""}, "node dist/out/a.js"),
        ({"Bot.kt": KOTLIN, "lib/bot.jar": zipped({"A.class": ""})}, "java -jar lib/bot.jar"),
        ({"Bot.cs": CSHARP, "bin/bot": NATIVE}, "./bin/bot"),
        ({"Bot.cs": CSHARP, "bot.yaml": "build: mcs Bot.cs\nrun: mono Bot.exe"}, "mcs Bot.cs && mono Bot.exe"),
        ({"bot.ts": "#!/usr/bin/env -S deno run\n"}, "deno run bot.ts"),
    ],
)
def test_a_bot_that_comes_with_what_was_built_from_it_or_with_commands_plays_as_that(snapshot_of, files, commands):
    assert typed(recipe(snapshot_of(files))) == commands


def test_typescript_starts_in_the_file_that_nothing_imports_if_no_other_file_plays(snapshot_of):
    files = {
        "src/owl.ts": 'import { a } from "./cards";',
        "src/cards.ts": "",
        "src/types.d.ts": "",
        "jest.config.js": "",
    }
    starts = [str(start.entry.path) for start in possible_starts(snapshot_of(files))]
    assert starts == ["jest.config.js", "src/owl.ts", "src/cards.ts"]
