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
from arena.model.tournament import Tournament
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
    version: int  # the number of the one that plays; 0 if none does
    obstacle: Obstacle | None  # what keeps every version out
    deadline: datetime | None  # the entrant's own, if the organiser has set one and the jury has not brought it forward
    cutoff: datetime | None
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
        """Where a hand-in plays, and why it does not elsewhere. It is empty until the hand-in has its verdict."""
        if hand_in.is_waiting:
            return ""
        places = self.places(hand_in.name)
        version = hand_in if hand_in.number else self._repeated(hand_in)
        if not version or version.verdict in ("refused", "failed"):
            return _what_plays_instead(places)
        playing = [place.tournament for place in places if place.version == version.number and not place.obstacle]
        obstacles = defaultdict(list)
        for place in places:
            if place.tournament not in playing:
                is_late = place.obstacle is Obstacle.MAY_QUALIFY and not version.came_by(place.cutoff)
                obstacles[place.obstacle if place.obstacle and not is_late else _obstacle(place, version)].append(
                    place.tournament
                )
        sentences = [obstacle.value.format(join_words(names)) for obstacle, names in obstacles.items()]
        return " ".join([f"Version {version.number} plays in {join_words(playing) or 'no tournament'}.", *sentences])

    def _repeated(self, hand_in: HandIn) -> HandIn | None:
        """The version whose files an accepted hand-in has again."""
        if hand_in.verdict != "accepted":
            return None
        same = [each for each in self._store.hand_ins.versions(hand_in.name) if each.bot.hash == hand_in.bot.hash]
        return next((each for each in reversed(same) if each.may_play and each.id < hand_in.id), None)

    def _as_it_will_be(self, wanted: Settings) -> Tournament:
        """A tournament without its schedule, with the settings that the next run will give it."""
        if not (stored := self._store.outline(wanted.name)):
            disqualified = self._store.jury.disqualified(wanted.name)
            return Tournament(wanted, "", "none", status=Status.WAITING, disqualified=disqualified)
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
        settings = tournament.settings
        closer = self._closing(tournament, name)
        cutoff = closer.cutoff_for(name) if self._contest.has_deadline(name, settings) else None
        deadline = cutoff if cutoff == closer.settings.extensions.get(name, closer.settings.deadline) else None
        has_extension = tournament.frozen and not tournament.closed and name in tournament.frozen.open_extensions
        is_frozen = tournament.is_fixed and not has_extension
        entry = next((each for each in tournament.participants if each.bot.name == name), None)
        if is_frozen:
            number = entry.version if entry and not entry.excluded else 0
        else:
            unable = entry.version if entry and entry.excluded else 0
            able = [each for each in candidates(versions, cutoff) if each.verdict != "failed" and each.number != unable]
            number = able[0].number if able else 0
        obstacle = self._obstacle_to_all(tournament, name, is_in_field=bool(entry), is_frozen=is_frozen)
        return Place(tournament.name, number, obstacle, deadline, cutoff, is_frozen)

    def _closing(self, tournament: Tournament, name: str) -> Tournament:
        """The tournament whose cutoff decides an entrant's version in this one: itself, or its qualifier."""
        field = tournament.settings.bots
        qualifier = self._tournaments.get(field.source) if isinstance(field, Qualifiers) else None
        if not qualifier or name in tournament.settings.extensions:
            return tournament
        qualifier = self._closing(qualifier, name)
        return qualifier if qualifier.closes_at and closes_with(tournament, qualifier) else tournament

    def _obstacle_to_all(
        self, tournament: Tournament, name: str, is_in_field: bool, is_frozen: bool
    ) -> Obstacle | None:
        if name in tournament.disqualified:
            return Obstacle.DISQUALIFIED
        if name in tournament.settings.against or (is_frozen and is_in_field):
            return None
        entrant = self._store.entrants.named(name)
        if entrant and entrant.is_retired and not (is_frozen or tournament.has_frozen_with(name)):
            return Obstacle.RETIRED
        if isinstance(tournament.settings.bots, Qualifiers) and not is_in_field:
            if tournament.is_fixed:
                return Obstacle.NOT_QUALIFIED
            return Obstacle.MAY_QUALIFY if self._is_in_contest(name) else Obstacle.OUT
        if name not in self._contest.named_fields.get(tournament.name, [name]):
            return Obstacle.NOT_ENTERED
        return None if is_frozen or self._is_in_contest(name) else Obstacle.OUT

    def _is_in_contest(self, name: str) -> bool:
        """A bot that has only just been accepted is in the folder, but not yet among the contest's."""
        contest = self._contest
        if name in contest.bots or not self._store.hand_ins.versions(name):
            return True
        is_on_roster = not contest.roster or name in contest.roster.labels
        return is_on_roster and bool(contest.submissions and (contest.submissions / name).exists())


def _obstacle(place: Place, version: HandIn) -> Obstacle:
    if not version.came_by(place.cutoff):
        return Obstacle.AFTER_DEADLINE if place.deadline else Obstacle.FROZEN
    if place.version > version.number:
        return Obstacle.REPLACED
    return Obstacle.FROZEN if place.is_frozen else Obstacle.CANNOT_START


def _what_plays_instead(places: Sequence[Place]) -> str:
    by_version = defaultdict(list)
    for place in places:
        if place.version and not place.obstacle:
            by_version[place.version].append(place.tournament)
    sentences = [f"Version {number} plays on in {join_words(names)}." for number, names in by_version.items()]
    return " ".join(sentences) or "No other version of this bot plays either."
