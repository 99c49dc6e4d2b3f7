"""Starts compose.yaml, and takes an upload through Caddy and the container to a rating. guest.sh runs it."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import requests

URL = "https://localhost"
CONTAINER = "arena_arena_1"
AUTHORITY = "/tmp/caddy.crt"
STARTER = Path("bots/starters/python")
# An emulated processor is many times slower than a real one.
CONTEST = """
submissions: submissions
house: [random]
limits: {startup_ms: 60000, move_ms: 1000}
tournaments: [{name: ladder, format: ladder, games: 2, games_per_bot: 4, rules: {rounds: 1}}]
"""


def run(*command, **options):
    print("$", *command, flush=True)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def compose(*words):
    return run("docker-compose", "--file", "compose.yaml", *words)


def wait_for(look):
    for _ in range(60):
        with suppress(OSError, LookupError, subprocess.CalledProcessError):
            if found := look():
                return found
        time.sleep(10)
    raise SystemExit(f"Waited in vain.\n{compose('logs')}")


def is_healthy():
    run("podman", "cp", "arena_caddy_1:/data/caddy/pki/authorities/local/root.crt", AUTHORITY)
    return requests.get(f"{URL}/healthz", verify=AUTHORITY, timeout=60).ok


def games_of_ada():
    [ladder] = requests.get(f"{URL}/api/v1/leaderboard", verify=AUTHORITY, timeout=60).json()["tournaments"]
    return ladder["complete"] and [row["games"] for row in ladder["standings"] if row["bot"] == "ada"]


def main():
    compose("up", "--no-start", "--no-build")
    write = "--entrypoint", "tee", "localhost/uno-arena", "tournaments.yaml"
    run("podman", "run", "--rm", "--interactive", "--volume", "arena_contest:/contest", *write, input=CONTEST)
    compose("start")
    time.sleep(30)
    wait_for(is_healthy)
    run("podman", "healthcheck", "run", CONTAINER)
    status = run("podman", "exec", CONTAINER, "cat", "/proc/1/status")
    assert "\nUid:\t1000" in status and "\nCapBnd:\t0000000000000000" in status, status

    token = run("podman", "exec", CONTAINER, "arena", "token", "ada").strip()
    as_ada = {"headers": {"Authorization": f"Bearer {token}"}, "verify": AUTHORITY, "timeout": 120}
    answer = requests.post(f"{URL}/api/v1/submissions", files={"file": (STARTER / "bot.py").open("rb")}, **as_ada)
    assert answer.status_code == 202, answer.text
    compose("down")
    compose("up", "--detach", "--no-build")
    games = wait_for(games_of_ada)
    verdict = requests.get(URL + answer.headers["Location"], **as_ada).json()
    assert verdict["status"] == "accepted", verdict
    print(f"{verdict['detail']} It has {games[0]} games.\n{compose('logs', 'arena')}")
    compose("stop")

    bot = f"{STARTER.resolve()}:/bot:ro"
    check = "localhost/uno-arena", "check", "/bot", "--contest", "tournaments.yaml"
    print(run("podman", "run", "--rm", "--volume", bot, "--volume", "arena_contest:/contest", *check))


if __name__ == "__main__":
    main()
