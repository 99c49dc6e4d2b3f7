"""What can still change in a frozen tournament: extensions, added games, and the places of disqualified qualifiers."""

import shlex
from collections import Counter
from dataclasses import replace
from datetime import datetime

from arena.model.settings import Qualifiers, Settings
from arena.model.tournament import DISQUALIFIED, JuryAct, Participant, Tournament
from arena.store import Store
from arena.text import join_words
from arena.times import show_time
from arena.tournament.clock_jumps import is_in_future
from arena.tournament.deal_sets import deal_extensions, with_own_deals
from arena.tournament.field import FieldChooser
from arena.tournament.formats import FORMATS


def allowed_settings(stored: Settings, wanted: Settings) -> tuple[Settings, list[str]]:
    """A frozen tournament's settings with the changes that it allows, and the keys whose changes it ignores."""
    settings = stored.model_copy(update={"extensions": stored.extensions | wanted.extensions})
    not_compared = ["extensions"]
    has_qualifier = isinstance(stored.bots, Qualifiers) or isinstance(wanted.bots, Qualifiers)
    if not has_qualifier:
        not_compared.append("bots")  # bots come and go after a freeze
    changed_keys = settings.keys_unlike(wanted, ignoring=not_compared)
    # More games are allowed only as the sole change. With any other, the file may mean a new tournament of this name.
    length_key = FORMATS[stored.format].length_key
    if length_key and changed_keys == [length_key]:
        old_length = getattr(stored, length_key)
        new_length = getattr(wanted, length_key)
        if old_length and new_length and new_length > old_length:
            return settings.model_copy(update={length_key: new_length}), []
    return settings, changed_keys


def granted_extensions(stored: Settings, wanted: Settings) -> list[str]:
    """The entrants whose extensions are new, or have been moved."""
    return [name for name, end in wanted.extensions.items() if stored.extensions.get(name) != end]


def with_allowed_changes(stored: Tournament, wanted: Settings, fields: FieldChooser) -> Tournament:
    """A frozen tournament as it is to be played now that the file asks for `wanted`. Raises UncheckedError."""
    assert stored.frozen
    settings, ignored_keys = allowed_settings(stored.settings, wanted)
    _warn_about_freeze(stored, ignored_keys, fields)
    granted = granted_extensions(stored.settings, wanted)
    acts = _acts_to_log(stored, settings, granted, fields.evidence.as_of)

    field = {participant.bot.name: _reinstated(participant, stored) for participant in stored.frozen.field}
    extended = sorted({*granted, *stored.frozen.open_extensions})
    if isinstance(settings.bots, tuple) and isinstance(wanted.bots, tuple):  # an extension lets a newcomer in
        newcomers = [name for name in wanted.bots if name in extended and name not in field]
        settings = settings.model_copy(update={"bots": (*settings.bots, *newcomers)})
    tournament = replace(stored, settings=settings, schedule=[], byes=[], planned_matches=0)
    field |= _enter_extended(tournament, stored, field, extended, fields)
    tournament.participants = tuple(field[name] for name in sorted(field))

    still_open = fields.open_extensions(tournament, extended)
    tournament.frozen = replace(stored.frozen, open_extensions=still_open)
    deal_extensions(tournament, extended, stored.frozen.field)
    tournament.freeze_order = None
    if isinstance(settings.bots, Qualifiers):
        _replace_disqualified(tournament, stored, settings.bots.source, fields)
    fields.acts += acts  # last, since an UncheckedError above makes all of this happen again
    return tournament


def _enter_extended(
    tournament: Tournament, stored: Tournament, field: dict[str, Participant], extended: list[str], fields: FieldChooser
) -> dict[str, Participant]:
    """Choose a version again for each `extended` entrant that has a place. A finalist keeps its qualifying place."""
    settings = tournament.settings
    eligible = set(field)
    if isinstance(settings.bots, tuple):
        eligible.update(settings.bots)
    cutoffs = {name: settings.extensions[name] for name in extended if name in eligible and name in fields.contest.bots}
    entered = {}
    for participant in fields.enter(tournament, cutoffs, stored.participants):
        name = participant.bot.name
        entered[name] = replace(participant, qualified=field[name].qualified) if name in field else participant
    return entered


def _reinstated(participant: Participant, stored: Tournament) -> Participant:
    """A participant without its exclusion, if that was for a disqualification which the jury has since undone."""
    is_back = participant.excluded == DISQUALIFIED and participant.bot.name not in stored.disqualified
    if is_back and participant.bot.hash:
        return replace(participant, excluded=None)
    return participant


def _warn_about_freeze(stored: Tournament, ignored_keys: list[str], fields: FieldChooser) -> None:
    """Warn if a frozen tournament ignores changes to the file, or is frozen as of a time that is still to come."""
    undo = f"`arena freeze --undo --tournament {shlex.quote(stored.name)}`"
    if ignored_keys:
        keys = join_words(f"`{key}`" for key in ignored_keys)
        fields.warn(
            f"{stored.name} is frozen, so it ignores the change to {keys}. "
            f"To start a new tournament, give it another `name`. To change this one and its results, run {undo}."
        )
    if stored.closes_at and is_in_future(stored.closes_at):
        fields.warn(
            f"{stored.name} is frozen as of {show_time(stored.closes_at)}, which is still to come. "
            f"If the clock is wrong now, set it right. If it was wrong then, run {undo}."
        )


def _acts_to_log(stored: Tournament, settings: Settings, granted: list[str], now: datetime) -> list[JuryAct]:
    """An entry of the jury's log for each extension that is granted, and for any games that are added."""
    acts = [
        JuryAct(now, "extension", stored.name, name, f"Until {show_time(settings.extensions[name])}.")
        for name in granted
    ]
    for key in stored.settings.keys_unlike(settings, ignoring=["extensions"]):
        reason = f"`{key}` went from {getattr(stored.settings, key)} to {getattr(settings, key)}."
        acts.append(JuryAct(now, "lengthen", stored.name, None, reason))
    return acts


def _replace_disqualified(tournament: Tournament, stored: Tournament, qualifier: str, fields: FieldChooser) -> None:
    """Replace each finalist that has been disqualified from the qualifier by the next in line there."""
    disqualified = fields.store.jury.disqualified(qualifier).keys() - set(tournament.settings.against)
    finalists = tournament.participants
    staying = [finalist for finalist in finalists if finalist.bot.name not in disqualified]
    vacated_places = sorted(finalist.qualified for finalist in finalists if finalist.bot.name in disqualified)
    if not vacated_places:
        return

    # Those that moved up in an earlier run keep their places, whatever the qualifier's standings are by now.
    finalist_names = {finalist.bot.name for finalist in finalists}
    not_substitutes = finalist_names | disqualified
    substitutes = [participant for participant in stored.participants if participant.bot.name not in not_substitutes]
    substitutes = substitutes[: len(vacated_places)]

    in_field = finalist_names | {substitute.bot.name for substitute in substitutes}
    still_needed = len(vacated_places) - len(substitutes)
    names = _next_in_line(fields.store, qualifier, in_field)[:still_needed] if still_needed else []
    newcomers = fields.enter(tournament, dict.fromkeys(names, tournament.closes_at), before=())

    # Each takes over a vacated place, so that the rest of a bracket stands.
    free_places = Counter(vacated_places) - Counter(substitute.qualified for substitute in substitutes)
    for newcomer, place in zip(newcomers, free_places.elements(), strict=False):
        substitutes.append(replace(with_own_deals(newcomer, tournament.deal_set), qualified=place))
    tournament.participants = tuple(sorted(staying + substitutes, key=lambda participant: participant.bot.name))


def _next_in_line(store: Store, qualifier: str, in_field: set[str]) -> list[str]:
    """The ranked bots of a qualifier that are not in its final's field, best first."""
    from arena.tournament.standings import standings_of  # numpy is slow to import, and would be forked

    source = store.tournament(qualifier)
    if not source:
        return []
    return [row.bot for row in standings_of(store, source).ranked if row.bot not in in_field]
