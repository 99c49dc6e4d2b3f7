"""Edits of a served contest's files. One that would cost something takes effect only once the organiser confirms it.

The store keeps the texts that are in force, so they outlast a restart and a mistake in the files on disk.
"""

import hashlib
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from arena.errors import UsageError
from arena.model.settings import Settings
from arena.model.status import Status
from arena.model.tournament import Tournament
from arena.store import Store
from arena.text import join_words
from arena.tournament.entries import register
from arena.tournament.file import Contest, Known, load
from arena.tournament.finals import leaves_with_qualifier
from arena.tournament.formats import FORMATS, format_of
from arena.tournament.frozen import allowed_settings, granted_extensions

# Changing these supersedes no game. What a change of `bots` or of a time costs is looked at by itself.
_HARMLESS_KEYS = ("bots", "deadline", "extensions")


@dataclass(frozen=True)
class Review:
    """The files on disk, held against those in force."""

    contest: Contest  # the one to go by: that on disk, unless it has a mistake or a cost
    mistakes: str = ""
    edit: Contest | None = None  # the one on disk, if it waits for confirmation
    costs: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        """Names the edit and its costs, so that the organiser confirms only what they have read."""
        return hashlib.sha256(json.dumps([self.edit and self.edit.texts, self.costs]).encode()).hexdigest()


def contest_in_force(store: Store, file: Path) -> Contest | None:
    """The contest that a server last went by, with the submissions as they are now. None if it was never served."""
    texts = dict(store.facts.files_in_force.get())
    if file.name not in texts:
        return None
    # A bot's file that has gone is no reason to stop: its snapshot plays on.
    return load(file, need_bots=False, known=Known.of(store), texts=texts, is_served=True)


def review_files(store: Store, file: Path) -> Review:
    """Read the files on disk as a server does. Raises UsageError only if they have a mistake and none are in force."""
    try:
        on_disk = load(file, known=Known.of(store), is_served=True)
    except UsageError as error:
        if not (in_force := contest_in_force(store, file)):
            raise
        return Review(in_force, mistakes=str(error))
    is_edited = on_disk.texts != store.facts.files_in_force.get()
    in_force = contest_in_force(store, file) if is_edited else None
    if in_force and (costs := tuple(_costs(store, in_force, on_disk))):
        return Review(in_force, edit=on_disk, costs=costs)
    return Review(on_disk)


def put_in_force(store: Store, contest: Contest) -> None:
    """Make a contest's files the ones that a server goes by, and ask for a run."""
    with store.transaction():
        register(store, contest)
        store.facts.files_in_force.set(contest.texts)
        store.facts.requests.add_one()


def _costs(store: Store, before: Contest, after: Contest) -> Iterator[str]:
    """A sentence for each entrant, ladder or finished result that an edit would lose."""
    out = _entrants_taken_out(store, before, after)
    if out:
        yield f"It takes {_labels(before, out)} out of the contest."
    edited = {settings.name: settings for settings in after.tournaments}
    for settings in before.tournaments:
        if not (stored := store.tournament(settings.name)) or stored.closed:
            continue
        if not (wanted := edited.get(settings.name)):
            yield from _costs_of_removing(store, stored, edited)
        elif stored.frozen:
            yield from _costs_to_frozen(stored, settings, wanted)
        else:
            yield from _costs_to_field(store, stored, before, after, out)
            seed = after.seeds.get(settings.name) or store.secret_seed(settings.name) or ""
            yield from _costs_to_games(store, stored, settings, wanted, seed)


def _entrants_taken_out(store: Store, before: Contest, after: Contest) -> list[str]:
    """Those that would lose their bot's place, and those with access that would no longer be on the roster."""
    out = {name for name in before.bots if name not in after.bots and name not in before.house}
    if after.roster:
        with_access = {name for name, entrant in store.entrants.all().items() if entrant.number}
        entered = with_access & before.roster.labels.keys() if before.roster else with_access
        out |= entered - after.roster.labels.keys()
    return sorted(out)


def _labels(contest: Contest, names: list[str]) -> str:
    return join_words((contest.labels.get(name, name) for name in names), most=30)


def _has_games(store: Store, tournament: Tournament) -> bool:
    return any(map(store.games.count, tournament.schedule))


def _costs_of_removing(store: Store, stored: Tournament, staying: Collection[str]) -> Iterator[str]:
    if (stored.is_fixed and stored.deal_set) or leaves_with_qualifier(store, stored, staying):
        return  # it is played to its end in the archive
    if stored.status is Status.DECIDING:
        yield f"It archives {stored.name}, which is frozen but not over, and which would then stay unfinished."
    elif stored.status is not Status.FINAL and _has_games(store, stored):
        yield f"It takes {stored.name} and its results off the site. To keep it as a past season, freeze it first."


def _costs_to_frozen(stored: Tournament, settings: Settings, wanted: Settings) -> Iterator[str]:
    if stored.status is not Status.FINAL:
        return
    in_force, _ = allowed_settings(stored.settings, settings)
    edited, _ = allowed_settings(in_force, wanted)
    if granted := granted_extensions(in_force, wanted):
        yield f"It reopens {stored.name}, which is final, for the extension of {join_words(granted)}."
    for key in in_force.keys_unlike(edited, ignoring=["extensions"]):
        yield f"It reopens {stored.name}, which is final, since `{key}` is raised."


def _costs_to_field(store: Store, stored: Tournament, before: Contest, after: Contest, out: list[str]) -> Iterator[str]:
    [settings] = before.chosen(stored.name)
    [wanted] = after.chosen(stored.name)
    if settings.bots != wanted.bots and not (isinstance(settings.bots, tuple) and isinstance(wanted.bots, tuple)):
        if _has_games(store, stored):
            yield f"It changes who qualifies for {stored.name}, and so its results."
        return
    entered = [name for name in stored.bots if name not in out and before.has_deadline(name, settings)]
    if isinstance(settings.bots, tuple) and isinstance(wanted.bots, tuple):
        staying = {*wanted.bots, *wanted.against} - after.house
        if dropped := [name for name in entered if name in settings.bots and name not in staying]:
            yield f"It takes {_labels(before, dropped)} out of {stored.name}."
    was = replace(stored, settings=settings)
    now = replace(stored, settings=wanted)
    made_late = [
        name
        for name in entered
        for version in store.hand_ins.versions(name)
        if version.may_play and version.came_by(was.cutoff_for(name)) and not version.came_by(now.cutoff_for(name))
    ]
    if made_late:
        yield f"It makes what {_labels(before, sorted(set(made_late)))} handed in late for {stored.name}."


def _costs_to_games(store: Store, stored: Tournament, settings: Settings, wanted: Settings, seed: str) -> Iterator[str]:
    keys = settings.keys_unlike(wanted, ignoring=_HARMLESS_KEYS)
    length = FORMATS[settings.format].length_key
    if length and length in keys and (getattr(wanted, length) or 0) > (getattr(settings, length) or 0):
        keys.remove(length)  # more games only refine a result
    changed = join_words(f"`{key}`" for key in [*keys, *(["seed"] if seed != stored.seed else [])])
    if not changed or not _has_games(store, stored):
        return
    if not stored.schedule_key:
        yield f"It alters the results of {stored.name}, by the change to {changed}."
    elif format_of(replace(stored, settings=wanted, seed=seed)).schedule_key() != stored.schedule_key:
        yield f"It starts {stored.name} again, with no ratings, by the change to {changed}."
