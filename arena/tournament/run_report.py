"""What a run tells the organiser: each plan, whatever calls for a warning, and what was left unplayed."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence

from arena.model.match import seed_hash
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import DISQUALIFIED, Tournament
from arena.text import join_words
from arena.tournament import plan
from arena.tournament.field import LATE, RETIRED, FieldChooser
from arena.tournament.reporter import Reporter
from arena.tournament.tournament_run import TournamentRun

log = logging.getLogger(__name__)


class RunReport:
    """Words a run's messages, and gives them to a `Reporter`."""

    def __init__(self, fields: FieldChooser, reporter: Reporter) -> None:
        self._fields = fields
        self._contest = fields.contest
        self._store = fields.store
        self._reporter = reporter

    def say_if_embargoed(self, name: str) -> None:
        if self._store.facts.embargoes.get().get(name) is not None:
            self._reporter.say(f"{name} is under embargo, until `arena release --tournament {shlex.quote(name)}`.")

    def warn_of_exclusions(self, tournament: Tournament) -> None:
        """Warn of each excluded participant, unless it is late, retired or disqualified."""
        for participant in tournament.participants:
            reason = participant.excluded
            if reason and reason not in (LATE, RETIRED, DISQUALIFIED):
                first_line = reason.partition("\n")[0]
                self._reporter.warn(f"{participant.bot.name} is excluded from {tournament.name}. {first_line}")

    def warn_if_results_will_change(self, before: Tournament, tournament: Tournament) -> None:
        if before.settings.deadline or tournament.deal_set:  # a cutoff settles its results instead
            return
        if changes := plan.changes_to_finished(self._store, before, tournament):
            name = tournament.name
            restore = " --restore" if self._fields.checks.is_real else ""  # a dry run leaves nothing to restore
            self._reporter.warn(
                f"{name} was finished, and its results will change because {join_words(changes)}. "
                f"To keep them as they were, run `arena freeze --tournament {shlex.quote(name)}{restore}`."
            )

    def say_plan(self, run: TournamentRun, before: Tournament | None) -> None:
        description = plan.describe(run, before)
        log.info("%s", description)
        self._reporter.say(description)
        in_local_zone = run.tournament.name in self._contest.in_local_zone
        if deadline := plan.describe_deadline(run.tournament, in_local_zone):
            self._reporter.say(deadline)

    def say_seed_hash(self, tournament: Tournament) -> None:
        self._reporter.say(f"Seed hash of {tournament.name}: {seed_hash(tournament.seed)}")

    def say_ending(self, waiting: Iterable[Settings], unchanged: Sequence[str]) -> None:
        """Report the finals that still wait, the tournaments that had nothing to play, and any identical bots."""
        for settings in waiting:
            qualifiers = settings.bots
            if isinstance(qualifiers, Qualifiers):
                self._reporter.say(
                    f"{settings.name}: the top {qualifiers.top} of {qualifiers.source}, once that is finished."
                )
        if unchanged:
            names = join_words(unchanged, most=len(unchanged))
            self._reporter.say(f"Frozen or closed, with nothing to play: {names}.")
        self._warn_of_identical_bots()

    def _warn_of_identical_bots(self) -> None:
        """Warn of each group of bots that have the same files and commands, unless all are house bots."""
        copies = defaultdict(list)
        for name in self._contest.bots:
            bot = self._fields.versions.latest(name)
            if bot and bot.hash:
                copies[bot.hash, bot.run, bot.build].append(name)
        for (digest, _, _), names in copies.items():
            if len(names) > 1 and not self._contest.house.issuperset(names):
                self._reporter.warn(
                    f"{join_words(names)} are identical: their files have the same hash, {digest[:12]}."
                )
