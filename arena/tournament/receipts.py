"""Importing the hand-ins that were recorded outside a store: in receipts, or in the contest's usual results folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from arena.bots.submissions import HISTORY
from arena.errors import HostError
from arena.model.bot import Bot
from arena.model.entrant import HandIn
from arena.paths import DEFAULT_RESULTS
from arena.store import Store, database, open_for_reading
from arena.tournament.file import Contest


class _Receipt(BaseModel):
    """What `arena submit` wrote into the submissions folder's history, up to store format 2."""

    received: AwareDatetime
    hash: str = Field(pattern="^([0-9a-f]{64})?$")
    verdict: Literal["accepted", "refused"]
    detail: str = ""
    late: bool = False


def import_receipts(store: Store, submissions: Path, contest: Contest | None) -> None:
    """Store a hand-in for each receipt, all together and only once. Raises HostError if a receipt cannot be read."""
    if store.facts.receipts_imported.get() or not submissions.is_dir():
        return
    receipts = list(_receipts_in(submissions))
    with store.transaction():
        _add_missing(store, receipts, contest)
        for hand_in in store.hand_ins.waiting():  # these came after every receipt
            store.hand_ins.move_to_end(hand_in)
        store.facts.receipts_imported.set(True)


def import_from_usual_results(store: Store, contest: Contest) -> None:
    """Let a results folder elsewhere know of the bots that `arena submit` has recorded beside the tournament file."""
    usual = contest.file.parent / DEFAULT_RESULTS
    if not contest.submissions or not database.exists(usual) or usual.resolve() == store.folder.resolve():
        return
    with open_for_reading(usual) as other:
        submitted = [
            HandIn(row.bot, row.received, row.verdict, row.via, detail=row.detail, late=row.late)
            for row in other.hand_ins.after(0)
            if row.number and row.via == "submitted"
        ]
    with store.transaction():
        _add_missing(store, submitted, contest)


def _receipts_in(submissions: Path) -> Iterator[HandIn]:
    for file in sorted((submissions / HISTORY).glob("*/receipt *.json")):
        try:
            receipt = _Receipt.model_validate_json(file.read_bytes())
        except (OSError, ValidationError):
            raise HostError(
                f"The receipt {file} cannot be read, so it is not known when that bot came. Restore it from a backup. "
                "Or delete it, and hand the bot in again with `arena submit --received TIME`."
            ) from None
        bot = Bot(file.parent.name, receipt.hash)
        yield HandIn(bot, receipt.received, receipt.verdict, "submitted", detail=receipt.detail, late=receipt.late)


def _add_missing(store: Store, hand_ins: Iterable[HandIn], contest: Contest | None) -> None:
    """Store each of these hand-ins as a version, unless it is one already. They come named as in the folder."""
    owners = {folder: name for name, folder in contest.folders.items()} if contest else {}
    for hand_in in hand_ins:
        name = owners.get(hand_in.name, hand_in.name)
        source = contest.bots.get(name) if contest else None
        bot = Bot(name, hand_in.bot.hash, source.run, source.build) if source else replace(hand_in.bot, name=name)
        same_time = [stored for stored in store.hand_ins.of(name) if stored.received == hand_in.received]
        if any(stored.number and stored.bot.hash == bot.hash for stored in same_time):
            continue
        store.entrants.add(name)
        number = store.hand_ins.next_number(name)
        upload = next((stored for stored in same_time if not stored.number and stored.upload_id), None)
        if upload:  # the hand-in has a row already, as an upload, and that row becomes the version
            changes = {"bot": bot, "number": number, "verdict": hand_in.verdict, "detail": hand_in.detail}
            version = store.hand_ins.update(upload, **changes)
            store.hand_ins.move_to_end(version)
        else:
            store.hand_ins.add(replace(hand_in, bot=bot, number=number))
