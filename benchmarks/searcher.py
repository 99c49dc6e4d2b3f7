"""How strong `searcher` and the search templates are: `python -m benchmarks.searcher`.

They play games to 500 through `arena run`, in the sandbox and at the default limits.
"""

import tempfile

from tests.harness import Folder

SEED = "the same cards for every benchmark"
PAIRS = [
    ("searcher", "tactician", 400),
    ("tactician", "greedy", 400),
    ("c-template", "tactician", 400),
    ("python-template", "tactician", 200),
]
TABLE = {"name": "four seats", "seats": 4, "games": 400, "bots": ["searcher", "tactician", "counter", "greedy"]}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, templates = Folder(scratch), {f"{language}-template": language for language in ("c", "python")}
        for name, language in templates.items():
            folder.arena("new", name, "--template", "search", "--lang", language)
        pairs = [{"name": f"{one} v {other}", "bots": [one, other], "games": games} for one, other, games in PAIRS]
        tournaments = [each | {"seed": SEED, "rules": None} for each in (*pairs, TABLE)]
        folder.contest({name: name for name in templates}, *tournaments).run()
        for tournament in folder.leaderboards():
            print(f"{tournament['name']}, {tournament['games']:,} games")
            for row in tournament["standings"]:
                low, high = row["win_interval"]
                print(
                    f"  {row['bot']:16} {row['win_rate']:.1%} ({low:.1%} to {high:.1%}), "
                    f"{row['forfeits']} forfeits, {row['mean_ms']:.2f} ms a move"
                )


if __name__ == "__main__":
    main()
