"""`arena play --web`, as a user starts it."""

import re
import socket
import subprocess
import sys

from arena.server.play.standalone import host_names_of
from tests.harness import wait_until
from tests.processes import adopting_orphans
from tests.server.play.visitor import Visitor

BOT = """import sys
print('{"action": "ready"}', flush=True)
sys.stdin.readline(), sys.stdin.readline()
sys.exit("a bug of mine")
"""


def test_an_author_plays_their_own_bot_and_nothing_outlives_the_command(folder):
    folder.write("greedy/bot.py", BOT)
    arguments = ("greedy", "random", "--seed", "b")
    in_terminal = folder.arena("play", "random", "random", "--seed", "b", typed="quit\n").stdout
    with adopting_orphans() as started, folder.start_cold("play", "--web", "--port", 0, *arguments) as command:
        try:
            lobby = command.stdout.readline().split()[-1]
            assert lobby.startswith("http://127.0.0.1:")
            ada = Visitor(lobby)
            chosen = re.findall(r'<option value="([^"]+/[^"]+)" selected', ada.first_page.text)
            assert chosen == ["Your bots/greedy (2)", "House bots/random"]
            refused = ada.get(lobby, headers={"Host": "rebound.example"})
            assert (refused.status, "Use the address" in refused.text) == (400, True)
            assert ada.get(f"{lobby}index.html").url == lobby

            ada.open(bots=chosen, opening_action=True)
            seen = ada.view_when(lambda seen: seen.get("question"))
            assert sorted(seen["hand"]) == sorted(re.search("Your hand: (.*)", in_terminal)[1].split())
            while not ada.view()["reasons"]:
                ada.answer(ada.question())
                ada.question()
            assert "greedy (2) has forfeited" in command.stderr.readline()
            assert "a bug of mine" in command.stderr.readline()
            assert any("bot.py" in each for each in started().values())
        finally:
            command.kill()
        wait_until(lambda: not started(), 20)
    assert [each.name for each in folder.path.iterdir()] == ["greedy"]


def test_mistakes_are_named_before_anything_is_served(folder):
    assert "Pass --web too" in folder.arena("play", "--port", 1, status=2).stderr
    assert "Did you mean 'greedy'" in folder.arena("play", "--web", "gredy", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = folder.arena("play", "--web", "--port", taken.getsockname()[1], status=2).stderr
    assert "Choose another --port" in refusal


def test_a_missing_extra_is_named():
    script = "import sys; sys.modules['django'] = None; from arena.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "play", "--web"], capture_output=True, text=True)
    assert (done.returncode, "needs the extra `server`" in done.stderr) == (2, True)


def test_a_server_answers_only_to_names_of_this_machine():
    assert host_names_of("localhost", "127.0.0.1") == ["localhost", "127.0.0.1"]
    assert host_names_of("::1", "::1")[0] == "[::1]"
    *addresses, local, machine = host_names_of("0.0.0.0", "0.0.0.0")
    assert (local, socket.gethostname().lower().startswith(machine)) == (f"{machine}.local", True)
    assert not [address for address in addresses if not re.fullmatch(r"(?!127\.|0\.)[\d.]+", address)]
