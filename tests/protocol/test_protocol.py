import json
import random
import re

import jsonschema
import pytest

from arena.model.settings import Limits
from arena.protocol import lines
from arena.protocol.lines import with_unknown_fields
from arena.protocol.messages import MESSAGE, REPLY, json_schemas
from arena.referee import faults
from arena.referee.connection import decode
from arena.uno import Game, Rules
from tests.harness import need
from tests.protocol_files import FOLDER, generated


@pytest.mark.slow
def test_the_generated_files_are_fresh():
    for name, text in generated().items():
        assert (FOLDER / name).read_text() == text, f"protocol/{name} is stale: run `make protocol`"


def test_the_transcript_and_the_examples_fit_the_schemas():
    validators = {
        kind: jsonschema.Draft202012Validator(json_schemas()[name]) for kind, name in ((">", "message"), ("<", "reply"))
    }
    examples = re.findall(r"^[<>] \{.*", (FOLDER / "README.md").read_text(), re.MULTILINE)
    assert len(examples) >= 4
    for line in [*(FOLDER / "transcript.txt").read_text().splitlines(), *examples]:
        validators[line[0]].validate(json.loads(line[2:]))
    assert not validators["<"].is_valid({"action": "play", "card": "R10"})


@pytest.mark.slow
def test_the_fast_path_sends_just_what_the_models_define():
    chance, events, phases = random.Random(1), set(), set()
    for seed in range(12):
        rules = Rules(rounds=4, stacking=True, stacking_draw_four=True, max_turns=300)
        game = Game(2 + seed % 9, seed, rules)
        while True:
            engine = game._engine
            line = engine.end_message(0) if game.over else engine.question(10)
            assert MESSAGE.dump_json(MESSAGE.validate_json(line), exclude_unset=True) + b"\n" == line
            message = json.loads(line)
            events.update(event["event"] for event in message["events"])
            if game.over:
                break
            phases.add(message["phase"])
            entry = chance.choice(message["legal"][:1] * 3 + message["legal"]) | {"uno": chance.random() < 0.5}
            REPLY.validate_python(entry)
            game.step(entry)
    assert len(phases) == 5 and len(events) == 12  # all but `forfeit`
    hello = lines.hello(Rules(), Limits())
    assert MESSAGE.dump_json(MESSAGE.validate_json(hello)) + b"\n" == hello


def test_a_message_from_the_future_keeps_the_promised_order():
    message = json.loads(with_unknown_fields(Game()._engine.question(10)))
    assert (next(iter(message)), list(message)[-2:]) == ("type", ["events", "legal"])
    assert len(json.dumps(message)) > 100_000


def test_no_reply_gives_anything_but_a_move_or_a_named_fault():

    chance, request, outcomes = random.Random(2), Game()._engine.question(10), set()
    values = ["play", "draw", "color", "W", "R7", "G", "\ud800", 1e308, 2**70, True, None, [], [[]], {"a": {}}, "\x1b"]
    for _ in range(20_000):
        fields = chance.sample(["action", "card", "color", "uno", "x"], chance.randrange(6))
        line = bytearray(json.dumps({name: chance.choice(values) for name in fields}).encode())
        for _ in range(chance.choice([0, 0, 1, 3])):
            line[chance.randrange(len(line))] = chance.randrange(256)
        try:
            if lines.remember(bytes(line), decode(bytes(line))) is None:
                raise faults.illegal(request, bytes(line))
            outcomes.add("move")
        except faults.FaultError as error:
            stored = error.at(0)
            outcomes.add(stored.kind)
            assert (stored.detail + stored.reply).encode().count(b"\x1b") == 0
    assert outcomes == {"move", "malformed", "illegal"} and len(lines.KNOWN_REPLIES) <= 4096


@pytest.mark.parametrize("level", ["full", "confined"])
def test_the_one_line_bot_of_the_protocol_works(folder, level):
    need("jq")
    [command] = re.findall(r"^jq .*", (FOLDER / "README.md").read_text(), re.MULTILINE)
    folder.write("bot.sh", command)
    folder.env["ARENA_SANDBOX"] = level
    assert "passed" in folder.arena("check", "bot.sh").stdout


def test_the_cache_of_replies_stays_small_when_every_reply_differs():
    for number in range(10_000):
        lines.remember(b"%d\n" % number, {"action": "draw"})
    held = len(lines.KNOWN_REPLIES)
    lines.KNOWN_REPLIES.clear()
    assert 0 < held <= 4096
