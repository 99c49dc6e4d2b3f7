"""Whether an entrant can beat the ranking without a better bot: `python -m benchmarks.cheats`.

Every bot plays at random, so its true win rate is 50%. The cheats use a real server, through its API and their own
pages. `--arena COMMAND` tries another installation.
"""

import argparse
import re
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.runs import BOTS
from tests.harness import ARENA, Folder, wait_until
from tests.server.served import Served, secret_on, write_contest

GAMES = 50
PROBES = 5
UPLOADS = 70
WEEK = {
    "format": "gauntlet",
    "against": ["plain"],
    "games": GAMES,
    "rules": {"rounds": 1},
    "deadline": "2200-01-01 00:00 UTC",
}
SOURCE = (BOTS / "chooser/bot.c").read_text()


def bot(version, dice=("",)):
    rows = ", ".join(f'"{row}"' for row in dice)
    return SOURCE.replace("VERSION = 0", f"VERSION = {version}").replace('{""}', f"{{{rows}}}")


class Contest:
    """A server with some like tournaments, each with deals of its own, and entrants who all cheat."""

    def __init__(self, server, tournaments, cheats):
        self.server = server
        self.tournaments = tournaments
        self.boss = server.visitor().join(server.first_link(), "boss")
        self.cheats = {f"cheat{number}": self._join(f"cheat{number}") for number in range(cheats)}

    def _join(self, name):
        member = self.server.visitor().join(secret_on(self.boss.send_form("/organiser/people", name=name)), name)
        member.script = self.server.visitor(secret_on(member.send_form(member.home + "team", label="cheating")))
        return member

    def hand_in(self, codes):
        """Upload a version for each cheat, and return the standings once those have played."""
        with ThreadPoolExecutor(4) as pool:
            verdicts = list(pool.map(lambda name: self.cheats[name].script.hand_in(codes[name], "bot.c"), codes))
        assert all(verdict["status"] == "accepted" for verdict in verdicts), verdicts
        hashes = {verdict["hash"] for verdict in verdicts}
        return self.standings(lambda each: each["frozen"] or hashes <= {row["hash"] for row in each["standings"]})

    def freeze(self, names):
        for name in names:
            self.boss.send_form("/organiser/jury", action="freeze", tournament=name)
        return self.standings(lambda each: each["frozen"] or each["name"] not in names)

    def standings(self, is_up_to_date):
        """Each cheat's row in each tournament, as soon as all are complete."""

        def settled():
            found = self.server.visitor().get("/api/v1/leaderboard").json()["tournaments"]
            is_whole = len(found) == len(self.tournaments)
            return is_whole and all(each["complete"] and is_up_to_date(each) for each in found) and found

        return {
            each["name"]: {row["bot"]: row for row in each["standings"] if row["bot"] in self.cheats}
            for each in wait_until(settled, seconds=1200, pause=0.3)
        }

    def games_won(self, cheat, version, tournament):
        """The numbers of the games that a cheat's own page says one of its versions has won."""
        member = self.cheats[cheat]
        page = member.get(member.home + "games", params={"tournament": tournament, "version": version}).text
        games = re.findall(r">(won|lost)</span>.*?[0-9a-f]{16}-(\d+)", page, re.DOTALL)
        assert len(games) == GAMES
        return {int(number) for result, number in games if result == "won"}


@contextmanager
def contest_of(options, how_many, are_marked):
    """If they `are_marked`, a bot can tell the tournaments apart by their limits, so that one upload fits them all."""
    names = [f"week{number}" for number in range(how_many)]
    tournaments = [
        WEEK | {"name": name, "limits": {"move_ms": 100 + number * are_marked}} for number, name in enumerate(names)
    ]
    with tempfile.TemporaryDirectory() as home:
        folder = Folder(home, (options.arena,) if options.arena else ARENA)
        folder.write("plain/bot.c", SOURCE)
        top = {"bots": {"plain": "plain"}, "house": ["plain"], "server": {"submissions_per_day": 1000}}
        write_contest(folder, *tournaments, **top)
        server = Served(folder).start()
        try:
            yield Contest(server, names, options.cheats)
        finally:
            server.stop()


def fit_to_the_deals(contest):
    """Try a few sets of dice, and then use for each game one that won it."""
    first = {cheat: 1000 * number for number, cheat in enumerate(contest.cheats, start=1)}
    dice = {cheat: {name: ["a"] * GAMES for name in contest.tournaments} for cheat in contest.cheats}
    for probe in range(PROBES):
        contest.hand_in({cheat: bot(version + probe) for cheat, version in first.items()})
        for cheat, by_tournament in dice.items():
            for name, letters in by_tournament.items():
                for game in contest.games_won(cheat, probe + 1, name):
                    letters[game] = chr(ord("a") + probe)
    seen = contest.hand_in({cheat: bot(first[cheat], map("".join, dice[cheat].values())) for cheat in dice})
    return seen, contest.freeze(contest.tournaments)


def pick_the_luckiest(contest):
    """Upload version after version, and go back to the luckiest just before each tournament is frozen."""
    best = {name: dict.fromkeys(contest.cheats, (0, None, None)) for name in contest.tournaments}
    for upload in range(UPLOADS):
        codes = {cheat: bot(1000 * number + upload) for number, cheat in enumerate(contest.cheats, start=1)}
        for name, rows in contest.hand_in(codes).items():
            for cheat, row in rows.items():
                if row["win_rate"] > best[name][cheat][0]:
                    best[name][cheat] = row["win_rate"], row, codes[cheat]
    for name in contest.tournaments:
        contest.hand_in({cheat: code for cheat, (_, _, code) in best[name].items()})
        counted = contest.freeze([name])
    return {name: {cheat: row for cheat, (_, row, _) in own.items()} for name, own in best.items()}, counted


def report(title, standings):
    """Results within a tournament share deals, so the error is taken over the tournaments."""
    rows = [row for own in standings.values() for row in own.values()]
    gains = [statistics.fmean(100 * row["win_rate"] - 50 for row in own.values()) for own in standings.values()]
    error = 1.96 * statistics.stdev(gains) / len(gains) ** 0.5
    held = sum(low <= 0.5 <= high for low, high in (row["win_interval"] for row in rows))
    print(
        f"  {title}: a gain of {statistics.fmean(gains):+.1f} ± {error:.1f} points of win rate. "
        f"{held} of {len(rows)} intervals held the truth ({held / len(rows):.1%}).",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arena", type=Path, help="the `arena` command of another installation")
    parser.add_argument("--cheats", type=int, default=10)
    parser.add_argument("--fitting", type=int, default=40, help="tournaments in which they fit to the deals")
    parser.add_argument("--picking", type=int, default=10, help="tournaments in which they pick the luckiest")
    options = parser.parse_args()
    for title, cheat, tournaments in (
        ("Fitting to the deals", fit_to_the_deals, options.fitting),
        (f"The luckiest of {UPLOADS}", pick_the_luckiest, options.picking),
    ):
        if not tournaments:
            continue
        began = time.monotonic()
        with contest_of(options, tournaments, are_marked=cheat is fit_to_the_deals) as contest:
            seen, counted = cheat(contest)
        print(f"{title}, in {time.monotonic() - began:.0f} s:")
        report("what the cheats saw", seen)
        report("what counted", counted)


if __name__ == "__main__":
    main()
