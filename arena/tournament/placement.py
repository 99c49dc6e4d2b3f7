"""Where a version plays, and if it does not, why. Every verdict and every deadline that is shown comes from here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from arena import times
from arena.model.entrant import HandIn
from arena.model.settings import Qualifiers, Settings
from arena.model.status import Status
from arena.model.tournament import Participant, Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.embargo import as_released, embargoed_qualifier
from arena.tournament.file import Contest
from arena.tournament.finals import closes_with
from arena.tournament.frozen import allowed_settings, granted_extensions
from arena.tournament.versions import candidates


class Obstacle(Enum):
    """Why a version does not play in some tournaments, as a sentence with a place for their names."""

    OUT = "This bot is no longer in the contest, so it is left out of {}."
    RETIRED = "This bot is retired, so it is left out of {}."
    NOT_ENTERED = "This bot is not entered in {}."
    DISQUALIFIED = "This bot is disqualified from {}."
    MAY_QUALIFY = "It can play in {} only if this bot qualifies."
    NOT_QUALIFIED = "This bot did not qualify for {}."
    AFTER_DEADLINE = "It came after the deadline of {}."
    FROZEN = "It is too late for {}, where the field is frozen."
    REPLACED = "A later version plays in {}."
    CANNOT_START = "It cannot start in {}."


class Place(NamedTuple):
    """An entrant's place in one tournament."""

    tournament: str
    version: int  # the number of the version that plays; 0 if none does
    obstacle: Obstacle | None  # what keeps every version out
    deadline: datetime | None  # the entrant's own, if the organiser has set one and the jury has not brought it forward
    cutoff: datetime | None  # the last moment at which a version of this entrant is in time
    is_frozen: bool  # for this entrant

    @property
    def takes_new_versions(self) -> bool:
        """Whether a version that came now would be in time."""
        return not self.is_frozen and (not self.cutoff or self.cutoff > times.now())


class Placements:
    """The places of a contest's entrants, as the store has them and as the next run will choose them."""

    def __init__(self, store: Store, contest: Contest) -> None:
        self._store = store
        self._contest = contest
        self._tournaments = {settings.name: self._as_it_will_be(settings) for settings in contest.tournaments}

    def places(self, name: str) -> list[Place]:
        """An entrant's place in each tournament of the file."""
        versions = self._store.hand_ins.versions(name)
        return [self._place(tournament, name, versions) for tournament in self._tournaments.values()]

    def answer(self, hand_in: HandIn) -> str:
        """Say where a hand-in plays, and why it does not elsewhere. The text is empty until there is a verdict."""
        if hand_in.is_waiting:
            return ""
        places = self.places(hand_in.name)
        version = hand_in if hand_in.number else self._version_repeated_by(hand_in)
        if not version or version.verdict in ("refused", "failed"):
            return _what_plays_instead(places)
        playing = []
        tournaments_by_obstacle = defaultdict(list)
        for place in places:
            if place.version == version.number and not place.obstacle:
                playing.append(place.tournament)
            else:
                tournaments_by_obstacle[_obstacle_to_version(place, version)].append(place.tournament)
        sentences = [f"Version {version.number} plays in {join_words(playing) or 'no tournament'}."]
        for obstacle, names in tournaments_by_obstacle.items():
            sentences.append(obstacle.value.format(join_words(names)))
        return " ".join(sentences)

    def _version_repeated_by(self, hand_in: HandIn) -> HandIn | None:
        """The latest earlier version that has the same files as an accepted hand-in."""
        if hand_in.verdict != "accepted":
            return None
        for version in reversed(self._store.hand_ins.versions(hand_in.name)):
            if version.may_play and version.id < hand_in.id and version.bot.hash == hand_in.bot.hash:
                return version
        return None

    def _as_it_will_be(self, wanted: Settings) -> Tournament:
        """A tournament without its schedule, with the settings that the next run will give it."""
        if not (stored := self._store.outline(wanted.name)):
            disqualified = self._store.jury.disqualified(wanted.name)
            return Tournament(wanted, seed="", level="none", status=Status.WAITING, disqualified=disqualified)
        if embargoed_qualifier(self._store, stored):
            return replace(as_released(self._store, stored), settings=wanted)
        if stored.closed:
            return stored
        if not stored.frozen:
            return replace(stored, settings=wanted)
        extended = (*stored.frozen.open_extensions, *granted_extensions(stored.settings, wanted))
        settings, _ = allowed_settings(stored.settings, wanted)
        return replace(stored, settings=settings, frozen=replace(stored.frozen, open_extensions=extended))

    def _place(self, tournament: Tournament, name: str, versions: Sequence[HandIn]) -> Place:
        closing = self._closing_tournament(tournament, name)
        cutoff = closing.cutoff_for(name) if self._contest.has_deadline(name, tournament.settings) else None
        deadline_in_file = closing.settings.extensions.get(name, closing.settings.deadline)
        deadline = cutoff if cutoff == deadline_in_file else None
        has_extension = tournament.frozen and not tournament.closed and name in tournament.frozen.open_extensions
        is_frozen = tournament.is_fixed and not has_extension
        participant = next((entered for entered in tournament.participants if entered.bot.name == name), None)
        if not is_frozen:
            number = _version_to_be_chosen(versions, cutoff, participant)
        elif participant and not participant.excluded:
            number = participant.version
        else:
            number = 0
        obstacle = self._obstacle_to_entrant(tournament, name, is_in_field=bool(participant), is_frozen=is_frozen)
        return Place(tournament.name, number, obstacle, deadline, cutoff, is_frozen)

    def _closing_tournament(self, tournament: Tournament, name: str) -> Tournament:
        """The tournament whose cutoff decides an entrant's version in this one: itself, or a qualifier before it."""
        field = tournament.settings.bots
        qualifier = self._tournaments.get(field.source) if isinstance(field, Qualifiers) else None
        if not qualifier or name in tournament.settings.extensions:
            return tournament
        qualifier = self._closing_tournament(qualifier, name)
        if qualifier.closes_at and closes_with(tournament, qualifier):
            return qualifier
        return tournament

    def _obstacle_to_entrant(
        self, tournament: Tournament, name: str, is_in_field: bool, is_frozen: bool
    ) -> Obstacle | None:
        """What keeps every version of an entrant out of a tournament, if anything does."""
        if name in tournament.disqualified:
            return Obstacle.DISQUALIFIED
        if name in tournament.settings.against or (is_frozen and is_in_field):
            return None
        entrant = self._store.entrants.named(name)
        is_retired = entrant and entrant.is_retired
        if is_retired and not is_frozen and not tournament.has_frozen_with(name):
            return Obstacle.RETIRED
        if isinstance(tournament.settings.bots, Qualifiers) and not is_in_field:
            if tournament.is_fixed:
                return Obstacle.NOT_QUALIFIED
            return Obstacle.MAY_QUALIFY if self._is_in_contest(name) else Obstacle.OUT
        named_field = self._contest.named_fields.get(tournament.name)
        if named_field is not None and name not in named_field:
            return Obstacle.NOT_ENTERED
        if not is_frozen and not self._is_in_contest(name):
            return Obstacle.OUT
        return None

    def _is_in_contest(self, name: str) -> bool:
        """Whether an entrant's bot is in the contest. An entrant that has handed in nothing yet counts as in."""
        contest = self._contest
        if name in contest.bots or not self._store.hand_ins.versions(name):
            return True
        # A bot that has only just been accepted is in the folder, but not yet among the contest's.
        is_on_roster = not contest.roster or name in contest.roster.labels
        return is_on_roster and bool(contest.submissions and (contest.submissions / name).exists())


def _version_to_be_chosen(versions: Sequence[HandIn], cutoff: datetime | None, participant: Participant | None) -> int:
    """The number of the version that the next run will enter, or 0. `participant` is how the entrant is entered now."""
    excluded_number = participant.version if participant and participant.excluded else 0
    for version in candidates(versions, cutoff):
        if version.verdict != "failed" and version.number != excluded_number:
            return version.number
    return 0


def _obstacle_to_version(place: Place, version: HandIn) -> Obstacle:
    """Why a version is not the one that plays in a place."""
    is_late = not version.came_by(place.cutoff)
    is_too_late_to_qualify = is_late and place.obstacle is Obstacle.MAY_QUALIFY
    if place.obstacle and not is_too_late_to_qualify:
        return place.obstacle
    if is_late:
        return Obstacle.AFTER_DEADLINE if place.deadline else Obstacle.FROZEN
    if place.version > version.number:
        return Obstacle.REPLACED
    return Obstacle.FROZEN if place.is_frozen else Obstacle.CANNOT_START


def _what_plays_instead(places: Sequence[Place]) -> str:
    """Say which versions play on, after a hand-in that does not play at all."""
    by_version = defaultdict(list)
    for place in places:
        if place.version and not place.obstacle:
            by_version[place.version].append(place.tournament)
    sentences = [f"Version {number} plays on in {join_words(names)}." for number, names in by_version.items()]
    return " ".join(sentences) or "No other version of this bot plays either."
