"""`arena export`: a copy of one tournament's results, which appears whole or not at all."""

import shlex
from pathlib import Path

from arena.errors import ArenaError
from arena.files import new_folder
from arena.store import open_for_reading, open_for_writing
from arena.store.copies import copy_tournament
from arena.tournament.embargo import embargoed_qualifier


def export(results: Path, name: str, target: Path, with_stderr: bool = False) -> int:
    """Write a results folder that holds one revealed tournament and nothing else. Returns its number of games."""
    with open_for_reading(results) as store:
        [tournament] = store.tournaments(name)
        embargoed = embargoed_qualifier(store, tournament)
        if not embargoed and tournament.is_embargoed:
            embargoed = name
        if embargoed:
            raise ArenaError(
                f"An export of {name} would give away results that are under embargo. "
                f"Run `arena release --tournament {shlex.quote(embargoed)}` first."
            )
        if not tournament.closed:
            raise ArenaError(
                f"The seed of {name} is still secret, and an export would hold it. "
                f"When it is over, run `arena reveal --tournament {shlex.quote(name)}` first."
            )
        with new_folder(target) as draft:
            with open_for_writing(draft) as copy, copy.transaction():
                copy_tournament(store, tournament, copy, with_stderr)
            draft.chmod(0o755)
        return sum(store.games.counts(tournament.schedule))
