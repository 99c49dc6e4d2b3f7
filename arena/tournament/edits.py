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

# Changing these supersedes no game. What a change of `bots` or of a time costs is worked out in `_costs_to_field`.
_HARMLESS_KEYS = ("bots", "deadline", "extensions")


@dataclass(frozen=True)
class Review:
    """The outcome of comparing the files on disk with those in force."""

    contest: Contest  # to go by: the contest on disk, unless that has a mistake or a cost
    mistakes: str = ""
    edit: Contest | None = None  # the contest on disk, if it waits for confirmation
    costs: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        """A hash of the edit and its costs, so that the organiser confirms only what they have read."""
        texts = self.edit.texts if self.edit else None
        return hashlib.sha256(json.dumps([texts, self.costs]).encode()).hexdigest()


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
    if on_disk.texts == store.facts.files_in_force.get():
        return Review(on_disk)
    in_force = contest_in_force(store, file)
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
    taken_out = _entrants_taken_out(store, before, after)
    if taken_out:
        yield f"It takes {_labels(before, taken_out)} out of the contest."
    if after.roster and any(name in before.bots and name not in after.roster.labels for name in taken_out):
        yield "To keep a bot for someone whose id or team has changed, name it in the roster's column `entrant`."
    edited = {settings.name: settings for settings in after.tournaments}
    for settings in before.tournaments:
        stored = store.tournament(settings.name)
        if not stored or stored.closed:
            continue
        wanted = edited.get(settings.name)
        if not wanted:
            yield from _costs_of_removing(store, stored, edited)
        elif stored.frozen:
            yield from _costs_to_frozen(stored, settings, wanted)
        else:
            yield from _costs_to_field(store, stored, before, after, taken_out)
            seed = after.seeds.get(settings.name) or store.secret_seed(settings.name) or ""
            yield from _costs_to_games(store, stored, settings, wanted, seed)


def _entrants_taken_out(store: Store, before: Contest, after: Contest) -> list[str]:
    """The entrants whose bots an edit removes, and those with access to the server whom it leaves off the roster."""
    taken_out = {name for name in before.bots if name not in after.bots and name not in before.house}
    if after.roster:
        with_access = {name for name, entrant in store.entrants.all().items() if entrant.number}
        if before.roster:
            with_access &= before.roster.labels.keys()
        taken_out |= with_access - after.roster.labels.keys()
    return sorted(taken_out)


def _labels(contest: Contest, names: list[str]) -> str:
    return join_words((contest.labels.get(name, name) for name in names), most=30)


def _has_games(store: Store, tournament: Tournament) -> bool:
    return any(store.games.count(match) for match in tournament.schedule)


def _costs_of_removing(store: Store, stored: Tournament, staying: Collection[str]) -> Iterator[str]:
    """What it costs to take a tournament out of the file. `staying` names the tournaments that remain in it."""
    if (stored.is_fixed and stored.deal_set) or leaves_with_qualifier(store, stored, staying):
        return  # it is played to its end in the archive
    if stored.status is Status.DECIDING:
        yield f"It archives {stored.name}, which is frozen but not over, and which would then stay unfinished."
    elif stored.status is not Status.FINAL and _has_games(store, stored):
        yield f"It takes {stored.name} and its results off the site. To keep it as a past season, freeze it first."


def _costs_to_frozen(stored: Tournament, settings: Settings, wanted: Settings) -> Iterator[str]:
    """A sentence for each way in which going from `settings` to `wanted` would reopen a tournament that is final."""
    if stored.status is not Status.FINAL:
        return
    in_force, _ = allowed_settings(stored.settings, settings)
    edited, _ = allowed_settings(in_force, wanted)
    if granted := granted_extensions(in_force, wanted):
        yield f"It reopens {stored.name}, which is final, for the extension of {join_words(granted)}."
    for key in in_force.keys_unlike(edited, ignoring=["extensions"]):
        yield f"It reopens {stored.name}, which is final, since `{key}` is raised."


def _costs_to_field(
    store: Store, stored: Tournament, before: Contest, after: Contest, taken_out: list[str]
) -> Iterator[str]:
    """What an edit costs the field of a tournament that is not frozen. Entrants `taken_out` are not named again."""
    [settings] = before.chosen(stored.name)
    [wanted] = after.chosen(stored.name)
    entered = [name for name in stored.bots if name not in taken_out and before.has_deadline(name, settings)]
    if isinstance(settings.bots, tuple) and isinstance(wanted.bots, tuple):
        staying = {*wanted.bots, *wanted.against} - after.house
        if dropped := [name for name in entered if name in settings.bots and name not in staying]:
            yield f"It takes {_labels(before, dropped)} out of {stored.name}."
    elif settings.bots != wanted.bots:  # at least one of the two takes its field from a qualifier
        if _has_games(store, stored):
            yield f"It changes who qualifies for {stored.name}, and so its results."
        return
    unedited = replace(stored, settings=settings)
    edited = replace(stored, settings=wanted)
    made_late = [name for name in entered if _has_version_made_late(store, name, unedited, edited)]
    if made_late:
        yield f"It makes what {_labels(before, sorted(made_late))} handed in late for {stored.name}."


def _has_version_made_late(store: Store, name: str, unedited: Tournament, edited: Tournament) -> bool:
    """Whether an entrant has a version that was in time before an edit, and is late after it."""
    old_cutoff = unedited.cutoff_for(name)
    new_cutoff = edited.cutoff_for(name)
    return any(
        version.may_play and version.came_by(old_cutoff) and not version.came_by(new_cutoff)
        for version in store.hand_ins.versions(name)
    )


def _costs_to_games(store: Store, stored: Tournament, settings: Settings, wanted: Settings, seed: str) -> Iterator[str]:
    """A sentence if going from `settings` to `wanted`, with this seed, would supersede a tournament's stored games."""
    keys = settings.keys_unlike(wanted, ignoring=_HARMLESS_KEYS)
    length_key = FORMATS[settings.format].length_key
    if length_key and length_key in keys:
        old_length = getattr(settings, length_key) or 0
        new_length = getattr(wanted, length_key) or 0
        if new_length > old_length:
            keys.remove(length_key)  # more games only refine a result
    if seed != stored.seed:
        keys.append("seed")
    if not keys or not _has_games(store, stored):
        return
    changed = join_words(f"`{key}`" for key in keys)
    edited = replace(stored, settings=wanted, seed=seed)
    if not stored.schedule_key:  # only a ladder has one
        yield f"It alters the results of {stored.name}, by the change to {changed}."
    elif format_of(edited).schedule_key() != stored.schedule_key:
        yield f"It starts {stored.name} again, with no ratings, by the change to {changed}."
