"""The generated files in protocol/. `make protocol` writes them anew, and a test fails when they are stale."""

import json
import subprocess
import sys
import tempfile

from arena.protocol.messages import json_schemas
from tests.harness import ROOT, Folder, example

FOLDER = ROOT / "protocol"


def transcript():
    """One seat's side of a real game: `>` marks what the bot read, and `<` what it printed."""
    with tempfile.TemporaryDirectory() as path:
        terms = {
            "games": 2,
            "seed": "the transcript's seed, take 1",
            "rules": {"rounds": 2},
            "limits": {"move_ms": 1000},
        }
        folder = Folder(path).contest({name: example(name) for name in ("greedy", "bluffer")}, terms)
        folder.run("--no-sandbox")
        game = folder.games()[0]
        sent = folder.arena("replay", game["id"], "--seat", game["bots"].index("greedy"), "--wire").stdout
    bot = subprocess.run([sys.executable, f"{example('greedy')}/bot.py"], input=sent, capture_output=True, text=True)
    replies = iter(bot.stdout.splitlines())
    return "".join(f"> {line}\n" + (f"< {next(replies)}\n" if '"legal"' in line else "") for line in sent.splitlines())


def generated():
    files = {f"{name}.schema.json": json.dumps(schema, indent=1) + "\n" for name, schema in json_schemas().items()}
    return files | {"transcript.txt": transcript()}


if __name__ == "__main__":
    for name, text in generated().items():
        (FOLDER / name).write_text(text)
