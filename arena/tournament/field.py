"""Choosing a tournament's field: which version of each entrant plays, and whether the field can now be frozen."""

import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from arena.model.entrant import HandIn
from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import DISQUALIFIED, JuryAct, Participant, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.deal_sets import (
    deal_set_of_repeat,
    freeze_field,
    leave_out_disqualified,
    needs_deciding_games,
    with_deals_after_unfreezing,
)
from arena.tournament.evidence import Evidence, empty_folder_problem
from arena.tournament.file import Contest, Known
from arena.tournament.finals import closing_qualifier, qualified_versions
from arena.tournament.formats import FORMATS, format_of
from arena.tournament.startup_checks import StartupChecks
from arena.tournament.versions import EntrantVersions, candidates

# Why an entrant is excluded, when the cause is not that its bot failed to start.
LATE = "Nothing was handed in by the deadline."
RETIRED = "It has been retired."
_NOT_IN_FILE = "It is no longer in the tournament file."


@dataclass
class FieldChooser:
    """Chooses the fields of one run.

    A method that needs a startup check queues the check and raises UncheckedError. Call it again after the check.
    """

    contest: Contest
    store: Store
    versions: EntrantVersions
    checks: StartupChecks
    evidence: Evidence
    warn: Callable[[str], object]
    recheck: bool = False  # also check the versions that were in the field already
    failures: dict[str, str] = field(default_factory=dict)  # by entrant: why its latest version cannot play
    postponed: dict[str, str] = field(default_factory=dict)  # by tournament: why it is not frozen, though it is due
    acts: list[JuryAct] = field(default_factory=list)  # to be logged when their tournaments are saved

    def choose(self, tournament: Tournament, names: Sequence[str], before: Tournament | None) -> None:
        """Give a tournament that is not frozen its field, and freeze it if its time has come.

        If it has a qualifier, the `names` are in the order in which they qualified. `before` is the tournament as it
        was stored. Raises UncheckedError.
        """
        everyone = sorted({*names, *tournament.settings.against})
        cutoffs = {name: tournament.cutoff_for(name) for name in everyone}
        participants = self.enter(tournament, cutoffs, before.participants if before else ())
        if isinstance(tournament.settings.bots, Qualifiers):
            participants = _with_qualifying_places(participants, names)
        if tournament.unfrozen:
            participants = with_deals_after_unfreezing(participants, tournament.unfrozen)
        tournament.participants = participants
        tournament.last_hand_in = self.evidence.last_settled
        tournament.note_field_chosen()
        self._freeze_if_due(tournament, everyone)

    # Freezing

    def _freeze_if_due(self, tournament: Tournament, entrants: Sequence[str]) -> None:
        """Freeze a tournament if it closes with a qualifier that is final, or if its own cutoff has passed.

        Its own cutoff is postponed while a version that came in time could still be left out.
        """
        if qualifier := closing_qualifier(self.store, tournament):
            needs_new_deals = bool(qualifier.deal_set or tournament.settings.deadline)
            self._freeze(tournament, qualifier.closes_at or self.evidence.as_of, needs_new_deals)
            return
        cutoff = tournament.closes_at
        if not cutoff or cutoff > self.evidence.as_of:
            return
        without_extension = [name for name in entrants if name not in tournament.settings.extensions]
        reason = self.evidence.missing_verdicts(cutoff) or self._doubt_about(tournament, cutoff, without_extension)
        if reason:
            self.postponed[tournament.name] = reason
            self.warn(f"{tournament.name} cannot be frozen yet. {reason}")
            return
        self._warn_of_late_bots(tournament)
        self._freeze(tournament, cutoff, needs_deciding_games(self.store, tournament))

    def open_extensions(self, tournament: Tournament, names: Iterable[str]) -> tuple[str, ...]:
        """Those of these entrants whose extensions have not ended, or cannot be taken to have ended yet."""
        still_open = []
        for name in names:
            end = tournament.settings.extensions[name]
            if end > self.evidence.as_of:
                still_open.append(name)
                continue
            reason = self.evidence.missing_verdicts(end, name) or self._doubt_about(tournament, end, [name])
            if reason:
                still_open.append(name)
                self.warn(f"The extension of {name} in {tournament.name} cannot end yet. {reason}")
        return tuple(still_open)

    def _doubt_about(self, tournament: Tournament, cutoff: datetime, names: Sequence[str]) -> str | None:
        """Why it is not known which of these entrants' versions came by a cutoff, with advice. None if it is known."""
        if tournament.freeze_order:  # the jury takes the evidence as it stands
            return None
        settings = tournament.settings
        versions = {name: self.versions.of(name) for name in names if self.contest.has_deadline(name, settings)}
        reason = empty_folder_problem(self.contest, Known.of(self.store)) or self.evidence.doubt(cutoff, versions)
        if not reason:
            return None
        return f"{reason} To go on as things stand, run `arena freeze --tournament {shlex.quote(tournament.name)}`."

    def _freeze(self, tournament: Tournament, at: datetime, needs_new_deals: bool) -> None:
        """Freeze a tournament as of a moment. If too few bots can play, leave it unfrozen and drop the jury's order."""
        order = tournament.freeze_order
        if needs_new_deals:
            leave_out_disqualified(tournament, at)
        if shortfall := format_of(tournament).shortfall():  # there is nothing to keep, and the host may be the cause
            if order:
                self.warn(f"{tournament.name} was not frozen, since {shortfall.reason}.")
            tournament.freeze_order = None
            return
        open_extensions = self.open_extensions(tournament, tournament.settings.extensions)
        freeze_field(tournament, at, open_extensions, needs_new_deals)
        if order:
            self.acts.append(JuryAct(order.at, "freeze", tournament.name, None, order.reason))

    def _warn_of_late_bots(self, tournament: Tournament) -> None:
        """Warn of the entrants that the deadline leaves out, or leaves with an earlier version.

        Files that were put in place carry only the time of their last change, which the organiser can correct.
        """
        advice = (
            "If a bot was on time elsewhere, pass it to `arena submit --received TIME`, and then run "
            f"`arena freeze --undo --tournament {shlex.quote(tournament.name)}`."
        )
        left_out = [participant.bot.name for participant in tournament.participants if participant.excluded == LATE]
        if left_out:
            reason = "nothing was received by its deadline"
            self.warn(f"{tournament.name} is played without {join_words(left_out)}: {reason}. {advice}")
        outdated = [name for name in tournament.bots if self._was_latest_placed_late(tournament, name)]
        if outdated:
            reason = "the latest was put in place after its deadline"
            self.warn(f"{tournament.name} plays an earlier version of {join_words(outdated)}: {reason}. {advice}")

    def _was_latest_placed_late(self, tournament: Tournament, name: str) -> bool:
        """Whether an entrant's latest version was put in the submissions folder after the entrant's cutoff."""
        if not self.contest.has_deadline(name, tournament.settings):
            return False
        versions = candidates(self.versions.of(name), cutoff=None)
        if not versions:
            return False
        latest = versions[0]
        return latest.via == "placed" and not latest.came_by(tournament.cutoff_for(name))

    # Choosing versions

    def enter(
        self, tournament: Tournament, cutoffs: Mapping[str, datetime | None], before: Sequence[Participant]
    ) -> tuple[Participant, ...]:
        """Return a participant for each entrant in `cutoffs`, in that order. `before` is the field that was stored.

        An entrant plays its latest version that came by its cutoff, or else its last working one. With neither, it is
        excluded. A finalist plays the version with which it qualified. Raises UncheckedError.
        """
        earlier = {participant.bot.name: participant for participant in before}
        qualified = qualified_versions(self.store, tournament)
        entered: dict[str, Participant] = {}
        to_try: dict[str, list[HandIn]] = {}
        for name, cutoff in cutoffs.items():
            versions = self.versions.of(name)
            has_deadline = self.contest.has_deadline(name, tournament.settings)
            in_time = candidates(versions, cutoff if has_deadline else None)
            is_disqualified = name in tournament.disqualified
            was_playing = name in earlier and not earlier[name].excluded
            if is_disqualified and was_playing:
                entered[name] = earlier[name]  # it keeps its place in the schedule, so no other bot's games change
            elif name in qualified and not is_disqualified:
                to_try[name] = [version for version in versions if version.number == qualified[name]]
            elif reason := self._why_excluded(name, tournament, in_time):
                without_version = self.versions.participant(name, version=None, before=None)
                entered[name] = replace(without_version, excluded=reason)
            else:
                to_try[name] = in_time
        entered |= self._try_in_turn(tournament, to_try, earlier, finalists=qualified.keys())
        return tuple(entered[name] for name in cutoffs)

    def _why_excluded(self, name: str, tournament: Tournament, in_time: Sequence[HandIn]) -> str | None:
        """Why an entrant is left out before any of its versions is tried, or None if it is not."""
        if name in tournament.disqualified:
            return DISQUALIFIED
        if name not in self.contest.bots and tournament.in_file:
            return _NOT_IN_FILE
        if name in self.versions.retired and not tournament.has_frozen_with(name):
            return RETIRED
        if not in_time:
            return LATE
        return None

    def _try_in_turn(
        self,
        tournament: Tournament,
        to_try: Mapping[str, Sequence[HandIn]],
        earlier: Mapping[str, Participant],
        finalists: Collection[str],
    ) -> dict[str, Participant]:
        """Enter each entrant with the first of its versions in `to_try` that starts, or else exclude the entrant.

        A version that does not start is entered all the same if it is a finalist's, or has played. Its missing games
        then wait. Each pass tries one version of every remaining entrant, so that their checks run side by side.
        """
        settings = tournament.settings
        entered: dict[str, Participant] = {}
        excluded: dict[str, Participant] = {}  # each with the first version that was tried, and its failure
        while to_try:
            trying = {name: versions[0] for name, versions in to_try.items()}
            failures = self._startup_failures(trying, settings, earlier)
            for name, version in trying.items():
                failure = failures[name]
                participant = self._participant(tournament, version, earlier.get(name))
                if failure:
                    self.failures.setdefault(name, failure)
                # Excluding a version that has played would let it withdraw its losses.
                if not failure or name in finalists or self.store.has_played(version.bot, settings):
                    entered[name] = participant
                    if name in excluded:
                        self._warn_of_fallback(tournament, excluded.pop(name), version)
                elif name not in excluded:
                    excluded[name] = replace(participant, excluded=failure)
            untried = {name: versions[1:] for name, versions in to_try.items() if name not in entered}
            to_try = {name: versions for name, versions in untried.items() if versions}
        return entered | excluded

    def _warn_of_fallback(self, tournament: Tournament, failed: Participant, fallback: HandIn) -> None:
        assert failed.excluded
        first_line = failed.excluded.partition("\n")[0]
        self.warn(
            f"Version {failed.version} of {fallback.name} cannot play, so version {fallback.number} plays on in "
            f"{tournament.name}. {first_line}"
        )

    def _participant(self, tournament: Tournament, version: HandIn, before: Participant | None) -> Participant:
        """A version as it is entered. In a ladder, a version that repeats an earlier one gets deals of its own."""
        participant = self.versions.participant(version.name, version, before)
        keeps_games = FORMATS[tournament.settings.format].keeps_games
        is_on_usual_deals_already = before and before.version == version.number and not before.bot.deal_set
        if keeps_games and self.versions.repeats_earlier(version) and not is_on_usual_deals_already:
            bot = replace(version.bot, deal_set=deal_set_of_repeat(version.number))
            return replace(participant, bot=bot)
        return participant

    def _startup_failures(
        self, versions: Mapping[str, HandIn], settings: Settings, earlier: Mapping[str, Participant]
    ) -> dict[str, str | None]:
        """For each entrant, why its version cannot play, or None if it can. Raises UncheckedError.

        Unless `recheck`, a version that is playing in the `earlier` field passes. It is checked before its next game.
        """
        earlier_failures = {participant.bot.as_handed_in: participant.excluded for participant in earlier.values()}
        playing = {bot for bot, failure in earlier_failures.items() if not failure}
        failures: dict[str, str | None] = dict.fromkeys(versions)
        to_check = []
        for name, version in versions.items():
            if not version.bot.hash:  # its files could not be read
                failures[name] = version.detail
            elif self.recheck or version.bot not in playing:
                to_check.append(version)

        check_failures = self.checks.failures([version.bot for version in to_check], settings)
        for version in to_check:
            if not self.checks.is_real:  # a dry run goes by what is stored
                stored_failure = version.detail if version.verdict == "failed" else None
                failures[version.name] = earlier_failures.get(version.bot) or stored_failure
                continue
            failure = check_failures.get(version.bot)
            if failure and version.bot in self.checks.blameless:
                continue  # no entrant is excluded for the host's failure: its games wait
            self.versions.record_check(version, failure)
            failures[version.name] = failure
        return failures


def _with_qualifying_places(participants: Iterable[Participant], leaders: Sequence[str]) -> tuple[Participant, ...]:
    """The participants, each with its place among a qualifier's leaders, or with 0 if it is not among them."""
    places = {name: place for place, name in enumerate(leaders, start=1)}
    return tuple(replace(participant, qualified=places.get(participant.bot.name, 0)) for participant in participants)
