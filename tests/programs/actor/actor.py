"""A test bot that plays one role: `actor.py ROLE ARGUMENT...`. Every role is bounded, so none needs a sandbox."""

import json
import os
import sys
import time

role, *arguments = sys.argv[1:]
state = {"turns": 0, "games": 0}


def write(data):
    data = data if isinstance(data, bytes) else data.encode()
    while data:
        data = data[os.write(1, data) :]


def reply(entry):
    write(json.dumps(entry) + "\n")


def burn(milliseconds):
    end = time.thread_time() + float(milliseconds) / 1000
    while time.thread_time() < end:
        pass


def in_child(work, *values):
    if not (pid := os.fork()):
        work(*values)
        os._exit(0)
    return pid


def spin_for(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


# Each role answers one `turn`. It returns the entry to print, or None if it has done its own printing.


def first(turn):
    return turn["legal"][0]


def hoarder(turn):
    """Never plays a card, so it loses every round."""
    return next((entry for entry in turn["legal"] if entry["action"] != "play"), turn["legal"][0])


def saves_wilds(turn):
    """Draws where it could only play a wild, unless wilds are nearly all that it has."""
    entry = first(turn)
    is_early = sum(card[0] != "W" for card in turn["hand"]) > 1
    return turn["legal"][-1] if is_early and entry.get("card", "").startswith("W") else entry


def quiet(turn):
    return first(turn) | {"uno": False}


def say(_, text):
    write(text.encode().decode("unicode_escape").encode("latin-1") + b"\n")


def unflushed(turn):
    sys.stdout.write(json.dumps(first(turn)) + "\n")


def no_newline(turn):
    write(json.dumps(first(turn)))


def chatty(turn):
    write("my hand is " + " ".join(turn["hand"]) + "\n")
    return first(turn)


def twice(turn):
    """Both replies go in one write, or the second could arrive after the next question and pass for its answer."""
    write(2 * (json.dumps(first(turn)) + "\n"))


def sleepy(turn, milliseconds):
    time.sleep(float(milliseconds) / 1000)
    return first(turn)


def busy(turn, milliseconds):
    burn(milliseconds)
    return first(turn)


def busy_threads(turn, how_many, milliseconds):
    import threading

    threads = [threading.Thread(target=burn, args=[milliseconds]) for _ in range(int(how_many))]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    return first(turn)


def busy_children(turn, how_many, milliseconds):
    for _ in range(int(how_many)):
        os.waitpid(in_child(burn, milliseconds), 0)
    return first(turn)


def spawner(turn, megabytes):
    """Innocent: it stays within its memory, which each child borrows for a moment."""
    state["held"] = state.get("held") or b"x" * (int(megabytes) << 20)
    for _ in range(20):
        os.waitpid(os.posix_spawnp("true", ["true"], {}), 0)
    return first(turn)


def slow_spawner(turn, milliseconds):
    """Its child is held up before it executes, by a named pipe, and until then the parent cannot be interrupted."""
    os.mkfifo(pipe := f"{os.environ['TMPDIR']}/{state['turns']}")
    in_child(lambda: (time.sleep(float(milliseconds) / 1000), os.open(pipe, os.O_RDWR), time.sleep(1)))
    os.posix_spawnp("true", ["true"], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, pipe, os.O_RDONLY, 0)])
    return first(turn)


def ponderer(turn, turns):
    """A child that tries to leave the group computes all the time. In the end it says how much it got, in ms."""
    if state["turns"] == 1:
        state["child"] = in_child(lambda: (os.setsid(), spin_for(20)))
    if state["turns"] < int(turns):
        return first(turn)
    os.kill(state["child"], 9)
    usage = os.wait4(state["child"], 0)[2]
    sys.exit(str(round(1000 * (usage.ru_utime + usage.ru_stime))))


def crash_at(turn, number):
    if state["turns"] == int(number):
        raise RuntimeError("the bug")
    return first(turn)


def crash_in_game(turn, number):
    if state["games"] == int(number) and not any(event["event"] == "game_start" for event in turn["events"]):
        raise RuntimeError("the bug")
    return first(turn)


def crash_on_seed(turn, one_in):
    if state["seed"] % int(one_in) == 0:
        raise RuntimeError("the bug")
    return first(turn)


def segfault(_):
    import ctypes
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)


def closes_stdout(_):
    os.close(1)
    time.sleep(5)


def closes_stdin(turn):
    os.close(0)
    reply(first(turn))
    time.sleep(0.2)
    sys.exit()


def forks_and_exits(_, children):
    for _ in range(int(children)):
        in_child(lambda: (os.close(1), time.sleep(5)))
    os._exit(1)


def flood(_, megabytes):
    for _ in range(int(megabytes)):
        write(b"x" * 2**20)


def nested(_, depth):
    write(b'{"action":"play","card":' + b"[" * int(depth) + b"]" * int(depth) + b"}\n")


def blank_flood(turn):
    write(b"\xef\xbb\xbf\n" * 100_000)
    return first(turn)


def vandal(_):
    os.write(2, b"\x1b[2J\x1b]0;owned\x07\xff[bold red]\xe2\x80\xaegone\n")
    os._exit(3)


def loud(turn):
    sys.stderr.write("x" * 2**20)
    return first(turn)


def windows(turn):
    write(b"\r\n\xef\xbb\xbf " + json.dumps({"note": state["turns"], **first(turn)}).encode() + b" \r\n\r\n")


def in_pieces(turn):
    line = json.dumps(first(turn)) + "\n"
    for piece in (line[:3], line[3:-1], "\n"):
        write(piece)
        time.sleep(0.001)


def longest(turn, size):
    write(json.dumps(first(turn)).ljust(int(size)) + "\n")


def glutton(turn, megabytes):
    state["held"] = b"x" * (int(megabytes) << 20)
    return sleepy(turn, 200)


def diary(turn):
    print("I hold", *turn["hand"], file=sys.stderr, flush=True)
    return first(turn)


def keeps_a_log(turn):
    with open("debug.log", "w"):
        return first(turn)


def short_buffer(turn):
    return first(turn) if len(json.dumps(turn)) < 2**16 else sys.exit()


def gullible(turn):
    """Takes every event for one that it knows."""
    for event in turn["events"]:
        if event["event"] == "applause":
            raise KeyError(event["event"])
    return first(turn)


def two_seats_only(turn):
    _mine, _theirs = turn["counts"]
    return first(turn)


def main():
    if role == "exits_at_once":
        return
    if role == "slow_start":
        time.sleep(float(arguments[0]))
    if role == "leaves_child":
        in_child(lambda: (os.setsid(), [os.close(n) for n in range(3)], time.sleep(20)))
    if role == "never_reads":
        reply({"action": "ready"})
        time.sleep(20)
    for line in sys.stdin:
        if role == "recorder":
            with open(f"{arguments[0]}/{os.getpid()}", "a") as record:
                record.write(line)
        message = json.loads(line)
        for event in message.get("events", []):
            if event["event"] == "game_start":
                state.update(games=state["games"] + 1, seed=event["seed"])
        if message["type"] == "hello":
            reply(first(message))
        elif message["type"] == "turn":
            state["turns"] += 1
            act = sleepy if role == "recorder" else globals().get(role)
            if entry := act(message, *arguments[role == "recorder" :]) if act else first(message):
                reply(entry)
        elif role == "boasts_at_end":
            write("I won!\n")
        elif role == "dies_at_end":
            raise KeyError("legal")
    if role == "lingers":
        time.sleep(20)
    if role == "signs_off":
        time.sleep(0.05)
        with open(arguments[0], "w") as note:
            note.write(message["type"])


main()
