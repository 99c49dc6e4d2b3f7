"""A contest put through a season's events in any order. It is seeded, so a failure can be repeated."""

import csv
import io
import os
import random
import shutil
import time
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from arena.model.status import Status
from arena.store import open_for_reading
from arena.tournament.standings import standings_of
from tests import warm
from tests.harness import wait_until
from tests.processes import descendants, is_running
from tests.server.served import Served
from tests.tournament.seasons import Season, this_moment

SEASONS = int(os.environ.get("ARENA_TEST_SEASONS", "1"))
MORE_STEPS = 8
ZONES = ["UTC", "Asia/Tokyo", "America/Phoenix"]
ENTRANTS = {"1": "Ada", "2": "Kim Lee", "3": "Owls"}  # by the id of a member


class Contest:
    """Knows what must hold: what each frozen week has, every game of the ladder, and who handed in what."""

    def __init__(self, path, chance):
        (path / "contest").mkdir()
        self.season = Season(path / "contest")
        self.season.env["TZ"] = "UTC"
        self.chance = chance
        self.edits = 0
        self.people = {"1": ["Ada", ""], "2": ["Kim Lee", ""], "3": ["Bo", "Owls"], "4": ["Cy", "Owls"]}
        self.weeks = {"week a": {"format": "round-robin"}, "week b": {"format": "swiss"}}
        self.working = {}  # by entrant: the code of its latest version that works
        self.handed_in = {name: set() for name in ENTRANTS.values()}
        self.unseen = {}  # by entrant: when files were put in place that no run may have seen yet
        self.in_time = {}  # by week: `working` as it was at the cutoff
        self.frozen = {}
        self.ladder_games = set()
        self.disqualified = set()
        self.write_files()
        for name in ENTRANTS.values():
            self.put_in_place(name)
        self.run()

    def write_files(self):
        rows = "".join(f"{name},{id},{team}\n" for id, (name, team) in self.people.items())
        self.season.write("draft", "name,id,team\n" + rows).rename(self.season / "class.csv")
        ladder = {"name": "ladder", "format": "ladder", "games": 2, "games_per_bot": 4, "seed": None}
        weeks = (week | {"name": name, "games": 2, "seed": None} for name, week in self.weeks.items())
        self.season.plan(ladder, *weeks, roster="class.csv", server={"submissions_per_day": 100})

    def new_code(self, name):
        self.working[name] = code = self.season.source()
        self.handed_in[name].add(code)
        return code

    def look(self):
        """For each stored tournament: its field, its games, and its ranks if it is final."""
        with open_for_reading(self.season / "results") as store:
            seen = {}
            for name in store.files():
                standings = standings_of(store, tournament := store.tournament(name))
                games = {(game.id, game.record.moves) for _, game in store.games.scheduled(tournament)}
                ranks = [(row.rank, row.bot, row.mu) for row in standings.rows]
                seen[name] = tournament, games, ranks if tournament.status is Status.FINAL else None
            return seen

    def grades(self, week):
        rows = csv.DictReader(self.season.arena("grades", "--tournament", week).stdout.splitlines())
        return {row["id"]: (row["bot"], row["version"], row["rank"]) for row in rows if row["id"] in "1234"}

    # Entrants

    def put_in_place(self, name=None):
        name = name or self.chance.choice(list(ENTRANTS.values()))
        if name in self.unseen:
            self.run()  # files that are copied over before a run has seen them are lost
        self.season.write(f"submissions/{name}/bot.sh", self.new_code(name))
        self.unseen[name] = this_moment()

    def submit(self):
        id, name = self.chance.choice(list(ENTRANTS.items()))
        self.season.submit(id, code=self.new_code(name))

    def break_a_bot(self):
        self.run()
        self.season.drop(self.chance.choice(list(ENTRANTS.values())), broken=True)

    # The organiser

    def correct_names(self):
        self.edits += 1
        self.people["1"][0] = f"Ada {self.edits}"
        self.people["3"][1] = self.people["4"][1] = f"Team {self.edits}"
        self.write_files()

    def add_or_remove_a_namesake(self):
        if not self.people.pop("5", None):
            self.people["5"] = ["Kim Lee", ""]
        self.write_files()

    def close_a_week(self):
        week = self.chance.choice(list(self.weeks))
        closes = {name: code for name, code in self.working.items() if name not in self.disqualified}
        self.in_time.setdefault(week, closes)
        return week

    def pass_a_deadline(self):
        week = self.weeks[self.close_a_week()]
        time.sleep(0.02)  # the clock of files is coarse
        week.setdefault("deadline", f"{datetime.now(ZoneInfo(self.season.env['TZ'])):%Y-%m-%d %H:%M:%S.%f}")
        time.sleep(0.02)
        self.write_files()

    def freeze(self):
        self.run()  # or a finished week would stay as it is, and the jury would decide what is in doubt
        self.season.arena("freeze", "--tournament", self.close_a_week())

    def disqualify(self):
        self.run()
        if self.disqualified:
            self.season.arena("disqualify", "1", "--undo", "--archived")
            self.run()  # she now joins the deciding games that she was left out of
            left_out = {name for name, (field, *_) in self.frozen.items() if any(each.excluded for each in field)}
            self.frozen = {name: seen for name, seen in self.frozen.items() if name not in left_out}
        else:
            self.season.arena("disqualify", "1", "--reason", "Cheating")
        self.disqualified ^= {"Ada"}
        self.frozen = {name: (field, games, None, None) for name, (field, games, _, _) in self.frozen.items()}

    def start_a_week(self):
        self.run()  # or a frozen week would be archived unfinished
        self.edits += 1
        self.weeks = {name: week for name, week in self.weeks.items() if name not in self.in_time}
        self.weeks[f"week {self.edits}"] = {}
        self.write_files()

    def prune(self):
        self.run()
        before = self.look()
        self.season.arena("prune")
        assert self.look() == before

    # The machine

    def run(self):
        run = warm.run(["run"], self.season.path, os.environ | self.season.env)
        complaints = run.stderr
        if any(week in self.weeks and not self.look()[week][0].is_fixed for week in self.in_time):
            assert self.unseen, complaints  # only a copy of those can leave a doubt
            self.season.run("--received", min(self.unseen.values()))
        else:
            assert run.returncode == 0, complaints
        self.unseen = {}

    def kill(self):
        self.put_in_place()
        run, stored = self.season.start("run"), self.season.stored()
        while run.poll() is None and self.season.stored() == stored:
            time.sleep(0.005)
        run.kill()
        run.communicate()

    def move_to(self, copy):
        self.edits += 1
        target = self.season.path.with_name(f"contest {self.edits}")
        copy(self.season.path, target)
        self.season.path = target

    def copy_the_folder(self):
        self.move_to(shutil.copytree)

    def restore_a_backup(self):
        self.move_to(lambda _, target: self.season.arena("backup", target))

    def change_the_zone(self):
        self.run()  # a time that no run has read yet is in the zone of whichever run reads it first
        self.season.env["TZ"] = self.chance.choice([zone for zone in ZONES if zone != self.season.env["TZ"]])

    def check(self):
        seen = self.look()
        for week, in_time in self.in_time.items():
            tournament, games, ranks = seen.get(week, (None,) * 3)
            if not tournament or not tournament.is_fixed:
                continue
            field = {
                name: (self.season / "results/bots" / bot.hash / "bot.sh").read_text()
                for name, bot in tournament.bots.items()
            }
            for name, code in in_time.items():
                assert field[name] in self.handed_in[name], "it plays another entrant's files"
                assert edit_of(field[name]) >= edit_of(code) or name in tournament.disqualified, (
                    "one in time is left out"
                )
            now = tournament.participants, games, ranks, ranks and self.grades(week)
            field_then, games_then, ranks_then, grades_then = self.frozen.get(week, now)
            assert field_then == tournament.participants and games_then <= games
            assert ranks_then is None or (ranks_then, grades_then) == now[2:]
            self.frozen[week] = now
        assert seen["ladder"][1] >= self.ladder_games
        self.ladder_games = seen["ladder"][1]

    def end(self):
        pass


def edit_of(code):
    return int(code.split()[-1])


class ServedContest(Contest):
    """The same contest on a server, whose entrants also upload, and try to read each other's files."""

    server = None

    def __init__(self, path, chance):
        self.uploads = {}  # the entrant of each, by id
        self.visitors = {}
        super().__init__(path, chance)
        self.server = Served(self.season, forked=True).start()
        for id in ENTRANTS:
            self.join(id)

    def join(self, id):
        self.visitors[id] = visitor = self.server.script(id)
        visitor.join(self.season.arena("invite", id).stdout.strip(), f"student{id}")

    def upload(self):
        id, name = self.chance.choice(list(ENTRANTS.items()))
        self.uploads[self.visitors[id].upload(self.new_code(name), "bot.sh").json()["id"]] = name

    def put_in_place(self, name=None):
        if self.server:
            self.run()  # a check that ends while the files are being written would put them aside half-way
        super().put_in_place(name)

    def add_or_remove_a_namesake(self):
        if "5" not in self.people:  # taking someone out who has joined would need confirming
            super().add_or_remove_a_namesake()
            self.join("5")

    def run(self):
        wait_until(lambda: not self.server or not self.season.sql(WAITING))
        super().run()

    def restart(self, meanwhile):
        below = descendants(self.server.process.pid)
        self.server.process.kill()
        self.server.process.communicate()
        wait_until(lambda: not any(map(is_running, below)))
        meanwhile()
        self.server.start()

    def kill(self):
        self.upload()
        self.restart(lambda: None)

    def move_to(self, copy):
        self.restart(lambda: Contest.move_to(self, copy))

    def change_the_zone(self):
        super().change_the_zone()
        self.restart(lambda: None)

    def check(self):
        super().check()
        for id, visitor in self.visitors.items():
            own = self.handed_in.get(ENTRANTS.get(id), set())
            for number, name in self.uploads.items():
                answer = visitor.get(f"/api/v1/submissions/{number}/source")
                assert answer.text in own if name == ENTRANTS.get(id) else answer.status_code == 404
            for other in self.visitors.values():
                answer = visitor.get(other.home + "versions/1/source")
                if other is visitor and own and answer.ok:
                    assert zipfile.ZipFile(io.BytesIO(answer.content)).read("bot.sh").decode() in own
                else:
                    assert answer.status_code == 404

    def end(self):
        self.server.stop()
        assert "Traceback" not in self.server.stderr, self.server.stderr


WAITING = "SELECT 1 FROM hand_ins WHERE verdict IN ('queued', 'checking')"
EVENTS = [
    *("put_in_place", "submit", "break_a_bot", "correct_names", "add_or_remove_a_namesake", "pass_a_deadline"),
    *("freeze", "disqualify", "start_a_week", "prune", "run", "kill", "copy_the_folder", "restore_a_backup"),
    "change_the_zone",
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEASONS))
@pytest.mark.parametrize(
    ("kind", "own_events"), [(Contest, []), (ServedContest, ["upload"] * 3)], ids=["run", "served"]
)
def test_frozen_results_stand_nothing_in_time_is_left_out_and_files_stay_private(tmp_path, kind, own_events, seed):
    chance = random.Random(seed)
    events = EVENTS + own_events
    events += chance.choices(events, k=MORE_STEPS)
    chance.shuffle(events)
    contest = kind(tmp_path, chance)
    try:
        for event in [*events, "run"]:
            print(event)
            getattr(contest, event)()
            contest.check()
    finally:
        contest.end()
    assert contest.frozen.keys() == contest.in_time.keys()
    assert "all check out" in contest.season.arena("verify").stdout
