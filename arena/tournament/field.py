"""Choosing a tournament's field: which version of each entrant plays, and whether the field can now be frozen."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from arena.model.entrant import HandIn
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import DISQUALIFIED, JuryAct, Participant, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.deal_sets import (
    after_unfreezing,
    deal_set_of_return,
    freeze_field,
    leave_out_disqualified,
    needs_deciding_games,
)
from arena.tournament.evidence import Evidence, empty_folder
from arena.tournament.file import Contest, Known
from arena.tournament.finals import closing_qualifier, qualified_versions
from arena.tournament.formats import FORMATS, format_of
from arena.tournament.startup_checks import StartupChecks
from arena.tournament.versions import EntrantVersions, candidates

LATE = "Nothing was handed in by the deadline."
RETIRED = "It has been retired."
_NOT_IN_FILE = "It is no longer in the tournament file."


@dataclass
class FieldChooser:
    """Chooses the fields of one run."""

    contest: Contest
    store: Store
    versions: EntrantVersions
    checks: StartupChecks
    evidence: Evidence
    warn: Callable[[str], object]
    recheck: bool = False  # also check the versions that were in the field already
    failures: dict[str, str] = field(default_factory=dict)  # why each latest version that cannot play cannot
    postponed: dict[str, str] = field(default_factory=dict)  # why each tournament whose cutoff has passed still waits
    acts: list[JuryAct] = field(default_factory=list)  # to be logged when their tournaments are saved

    def choose(self, tournament: Tournament, names: Sequence[str], before: Tournament | None) -> None:
        """Give a tournament that is not frozen its field, and freeze it if its time has come.

        If it has a qualifier, the `names` are in the order in which they qualified. Raises UncheckedError.
        """
        everyone = sorted({*names, *tournament.settings.against})
        cutoffs = {name: tournament.cutoff_for(name) for name in everyone}
        entered = self.enter(tournament, cutoffs, before.participants if before else ())
        if isinstance(tournament.settings.bots, Qualifiers):
            places = {name: place for place, name in enumerate(names, start=1)}
            entered = tuple(replace(each, qualified=places.get(each.bot.name, 0)) for each in entered)
        tournament.participants = after_unfreezing(entered, tournament.unfrozen) if tournament.unfrozen else entered
        tournament.last_hand_in = self.evidence.last_settled
        tournament.note_field_chosen()
        if qualifier := closing_qualifier(self.store, tournament):
            is_fresh = bool(qualifier.deal_set or tournament.settings.deadline)
            self._freeze(tournament, qualifier.closes_at or self.evidence.as_of, is_fresh)
            return
        closes_at = tournament.closes_at
        if not closes_at or closes_at > self.evidence.as_of:
            return
        on_time_for_all = [name for name in everyone if name not in tournament.settings.extensions]
        if reason := self.evidence.unchecked(closes_at) or self._doubt(tournament, closes_at, on_time_for_all):
            self.postponed[tournament.name] = reason
            self.warn(f"{tournament.name} cannot be frozen yet. {reason}")
            return
        self._warn_of_late_bots(tournament)
        self._freeze(tournament, closes_at, needs_deciding_games(self.store, tournament))

    def open_extensions(self, tournament: Tournament, names: Iterable[str]) -> tuple[str, ...]:
        """Those of these entrants whose extensions have not ended, or cannot be taken to have ended yet."""
        still_open = []
        for name in names:
            end = tournament.settings.extensions[name]
            if end > self.evidence.as_of:
                still_open.append(name)
            elif reason := self.evidence.unchecked(end, name) or self._doubt(tournament, end, [name]):
                still_open.append(name)
                self.warn(f"The extension of {name} in {tournament.name} cannot end yet. {reason}")
        return tuple(still_open)

    def _doubt(self, tournament: Tournament, cutoff: datetime, names: Sequence[str]) -> str | None:
        if tournament.freeze_order:  # the jury takes the evidence as it stands
            return None
        settings = tournament.settings
        versions = {name: self.versions.of(name) for name in names if self.contest.has_deadline(name, settings)}
        if reason := empty_folder(self.contest, Known.of(self.store)) or self.evidence.doubt(cutoff, versions):
            return f"{reason} To go on as things stand, run `arena freeze --tournament {shlex.quote(tournament.name)}`."
        return None

    def _freeze(self, tournament: Tournament, at: datetime, is_fresh: bool) -> None:
        order = tournament.freeze_order
        if is_fresh:
            leave_out_disqualified(tournament, at)
        if shortfall := format_of(tournament).shortfall():  # there is nothing to keep, and the host may be the cause
            if order:
                self.warn(f"{tournament.name} was not frozen, since {shortfall.reason}.")
            tournament.freeze_order = None
            return
        freeze_field(tournament, at, self.open_extensions(tournament, tournament.settings.extensions), is_fresh)
        if order:
            self.acts.append(JuryAct(order.at, "freeze", tournament.name, None, order.reason))

    def _warn_of_late_bots(self, tournament: Tournament) -> None:
        """Files that were put in place carry only the time of their last change, which the organiser can correct."""
        advice = (
            "If a bot was on time elsewhere, pass it to `arena submit --received TIME`, and then run "
            f"`arena freeze --undo --tournament {shlex.quote(tournament.name)}`."
        )
        if left_out := [each.bot.name for each in tournament.participants if each.excluded == LATE]:
            reason = "nothing was received by its deadline"
            self.warn(f"{tournament.name} is played without {join_words(left_out)}: {reason}. {advice}")
        outdated = [
            name
            for name in tournament.bots
            if self.contest.has_deadline(name, tournament.settings)
            for latest in candidates(self.versions.of(name), None)[:1]
            if latest.via == "placed" and not latest.came_by(tournament.cutoff_for(name))
        ]
        if outdated:
            reason = "the latest was put in place after its deadline"
            self.warn(f"{tournament.name} plays an earlier version of {join_words(outdated)}: {reason}. {advice}")

    def enter(
        self, tournament: Tournament, cutoffs: Mapping[str, datetime | None], before: Sequence[Participant]
    ) -> tuple[Participant, ...]:
        """Enter each entrant's latest version, or else its last working one. One with neither is excluded."""
        settings = tournament.settings
        earlier = {each.bot.name: each for each in before}
        entered: dict[str, Participant] = {}
        queues: dict[str, list[HandIn]] = {}
        qualified = qualified_versions(self.store, tournament)
        for name, cutoff in cutoffs.items():
            versions = candidates(self.versions.of(name), cutoff if self.contest.has_deadline(name, settings) else None)
            if name in tournament.disqualified and name in earlier and not earlier[name].excluded:
                entered[name] = earlier[name]  # it keeps its place in the schedule, so no other bot's games change
            elif name in qualified and name not in tournament.disqualified:
                queues[name] = [each for each in self.versions.of(name) if each.number == qualified[name]]
            elif reason := self._why_excluded(name, tournament, versions):
                entered[name] = replace(self.versions.participant(name, None, None), excluded=reason)
            else:
                queues[name] = versions
        while queues:
            trying = {name: versions.pop(0) for name, versions in queues.items()}
            for name, failure in self._check(trying, settings, earlier).items():
                version = trying[name]
                latest = entered.get(name)
                participant = self._participant(tournament, version, earlier.get(name))
                if failure:
                    self.failures.setdefault(name, failure)
                # Excluding a version that has played would let it withdraw its losses. Its missing games wait.
                if not failure or name in qualified or self.store.has_played(version.bot, settings):
                    entered[name] = participant
                    queues[name] = []
                    if latest and latest.excluded:
                        self.warn(
                            f"Version {latest.version} of {name} cannot play, so version {version.number} plays on in "
                            f"{tournament.name}. " + latest.excluded.partition("\n")[0]
                        )
                elif not latest:
                    entered[name] = replace(participant, excluded=failure)
            queues = {name: versions for name, versions in queues.items() if versions}
        return tuple(entered[name] for name in cutoffs)

    def _participant(self, tournament: Tournament, version: HandIn, before: Participant | None) -> Participant:
        participant = self.versions.participant(version.name, version, before)
        has_games_already = before and before.version == version.number and not before.bot.deal_set
        keeps_games = FORMATS[tournament.settings.format].keeps_games
        if keeps_games and self.versions.is_return(version) and not has_games_already:
            return replace(participant, bot=replace(version.bot, deal_set=deal_set_of_return(version.number)))
        return participant

    def _why_excluded(self, name: str, tournament: Tournament, versions: Sequence[HandIn]) -> str | None:
        if name in tournament.disqualified:
            return DISQUALIFIED
        if name not in self.contest.bots and tournament.in_file:
            return _NOT_IN_FILE
        if name in self.versions.retired and not tournament.has_frozen_with(name):
            return RETIRED
        return None if versions else LATE

    def _check(
        self, versions: Mapping[str, HandIn], settings: Settings, earlier: Mapping[str, Participant]
    ) -> dict[str, str | None]:
        """Why each version cannot play, or None. One that is in the field already is checked only when it must play."""
        known = {each.bot.as_handed_in: each.excluded for each in earlier.values()}
        doubtful = [
            each for each in versions.values() if each.bot.hash and (self.recheck or known.get(each.bot, "new"))
        ]
        failures = self.checks.failures([each.bot for each in doubtful], settings)
        results: dict[str, str | None] = {
            name: None if each.bot.hash else each.detail for name, each in versions.items()
        }
        for version in doubtful:
            failure = failures.get(version.bot)
            if not self.checks.is_real:
                failure = known.get(version.bot) or (version.detail if version.verdict == "failed" else None)
            elif failure and version.bot in self.checks.blameless:
                continue  # no entrant is excluded for that: its games wait
            else:
                self.versions.record_check(version, failure)
            results[version.bot.name] = failure
        return results
