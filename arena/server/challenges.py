"""Taking challenges, within their quota, and finding what came of them. The runner plays them."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from arena import times
from arena.bots.build import Builder
from arena.bots.names import unused
from arena.live.plan import Opponent
from arena.model.bot import Bot
from arena.paths import CHALLENGES
from arena.server import uploads
from arena.server.budgets import check_disk
from arena.server.models import Account, Challenge
from arena.server.opponents import opponents_on
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.site import Viewer
from arena.store import Store, database, open_for_reading
from arena.text import count, suggestion

DEFAULT_GAMES = 100
DEFAULT_RIVAL = "greedy"
MOST_GAMES = 2000
MOST_WAITING = 3  # for each entrant
MOST_KEPT = 20  # for each entrant

_LEAST_CHARGED_SECONDS = 3  # so that very many small challenges cannot fill the disk


def rivals_of(entrant: str) -> dict[str, dict[str, Opponent]]:
    """The bots that an entrant may challenge, by group and then by label."""
    return opponents_on(server().published(Viewer(entrant)))


def seconds_left(entrant: str) -> float:
    """The seconds that are left of an entrant's quota for challenges."""
    return max(0, 60 * server().contest.server.challenge_minutes - Challenge.seconds_today(entrant))


def add(
    entrant: str,
    bot: "Sequence[UploadedFile[bytes]] | Path",
    title: str,
    typed_rival: str,
    games: int,
    author: Account | None = None,
) -> Challenge:
    """Queue a challenge. Its `bot` is uploaded files, or a folder in the results.

    If the bot is a draft from the editor, `author` is the account whose draft it is.
    """
    results = server().options.results
    if not 2 <= games <= MOST_GAMES:
        raise RefusalError(f"A challenge has from 2 to {MOST_GAMES:,} games.")
    _check_allowed(entrant)
    label, rival = _rival_named(entrant, typed_rival)
    own_name = server().published(Viewer(entrant)).bot_name(entrant)
    rival_path = Builder(results).snapshots.folder(rival.hash) if isinstance(rival, Bot) else rival.path
    challenge = Challenge(
        entrant=entrant,
        author=author,
        title=title,
        folder=f"{CHALLENGES}/{secrets.token_hex(12)}",
        own_name=own_name,
        rival_name=unused(rival.name, {own_name.casefold()}),
        rival_label=label,
        rival_path=str(rival_path),
        rival_commands=[rival.run, rival.build],
        games=games,
        seed=secrets.token_hex(16),
        seconds=_LEAST_CHARGED_SECONDS,
    )
    try:
        if isinstance(bot, Path):
            challenge.own_path = str(bot)
        else:
            check_disk(results, held_bytes=0, upload_bytes=uploads.checked_size(server().contest, bot))
            challenge.own_path = challenge.uploaded_files
            uploads.write_files(results / challenge.own_path, bot)
        with transaction.atomic():
            _check_allowed(entrant)  # again, since another request may have added a challenge meanwhile
            challenge.save()
    except BaseException:
        shutil.rmtree(results / challenge.folder, ignore_errors=True)
        raise
    _forget_old(entrant)
    return challenge


def stop(challenge: Challenge) -> None:
    """End a challenge that is waiting or being played. The runner sums up the games that it has by then."""
    row = Challenge.objects.filter(pk=challenge.pk)
    row.update(is_stop_wanted=True)
    queued_row = row.filter(status=Challenge.Status.QUEUED)
    was_queued = queued_row.update(status=Challenge.Status.STOPPED, detail=Challenge.STOPPED_EARLY)
    if was_queued:
        shutil.rmtree(server().options.results / challenge.uploaded_files, ignore_errors=True)


def forget(challenges: "QuerySet[Challenge]") -> None:
    """Delete challenges, with their games."""
    for challenge in challenges:
        _delete_files(challenge)
    challenges.delete()


def progress_of(challenge: Challenge) -> str:
    """A sentence on how far a challenge is or, once it has ended, the text of its result."""
    if not challenge.is_waiting:
        return challenge.detail
    if challenge.is_stop_wanted:
        return "It is stopping."
    if server().runner.health.is_playing_rated_games:
        return "Rated games go first, so it waits for those."
    if challenge.played:
        return f"{challenge.played:,} of {count(challenge.games, 'game')} have been played."
    return "It is starting." if challenge.status == Challenge.Status.PLAYING else "It is in the queue."


@contextmanager
def games_of(challenge: Challenge) -> Iterator[Store | None]:
    """Open the store of a challenge's games. Yields None if no game was played, or the games are no longer kept."""
    folder = server().options.results / challenge.folder
    if challenge.folder and challenge.played and database.exists(folder):
        with open_for_reading(folder) as store:
            yield store
    else:
        yield None


def _check_allowed(entrant: str) -> None:
    """Refuse a new challenge if challenges are off, or the entrant cannot play or has reached a limit."""
    contest = server().contest
    minutes = contest.server.challenge_minutes
    if not minutes:
        raise RefusalError("The organiser has turned challenges off. `arena compare` works on your own machine.", 403)
    uploads.check_entered(contest, entrant)
    waiting = Challenge.objects.filter(entrant=entrant, status__in=Challenge.WAITING, is_stop_wanted=False)
    if waiting.count() >= MOST_WAITING:
        raise RefusalError(f"You have {MOST_WAITING} challenges waiting. Let one end first, or stop it.", 429)
    if seconds_left(entrant) <= _LEAST_CHARGED_SECONDS:
        oldest = Challenge.today(entrant).earliest("received")
        comes_back_at = oldest.received + uploads.DAY
        raise RefusalError(
            f"Your challenges have had all their time: {minutes:g} minutes of a core in 24 hours. "
            f"Some comes back at {times.show_time(comes_back_at.astimezone().replace(microsecond=0))}. "
            "Meanwhile, `arena compare` works on your own machine.",
            429,
            {"Retry-After": str(int((comes_back_at - times.now()).total_seconds()) + 1)},
        )


def _rival_named(entrant: str, typed: str) -> tuple[str, Opponent]:
    """The label and the bot of the rival that has this name or label, whatever the letter case.

    A name wins over a label, since no entrant can take a name over.
    """
    rivals: list[tuple[str, Opponent]] = []
    for group in rivals_of(entrant).values():
        rivals.extend(group.items())
    by_label = {label.casefold(): (label, bot) for label, bot in rivals}
    by_name = {bot.name.casefold(): (label, bot) for label, bot in rivals}
    wanted = " ".join(typed.split()).casefold()
    rival = by_name.get(wanted) or by_label.get(wanted)
    if not rival:
        advice = suggestion(typed, [bot.name for _, bot in rivals])
        raise RefusalError(f"No bot that you can challenge is called '{typed}'. {advice}".strip(), 404)
    return rival


def _forget_old(entrant: str) -> None:
    """Delete an entrant's ended challenges, but for the latest MOST_KEPT.

    Their games go at once. Their rows stay for as long as they count against the quota.
    """
    ended = Challenge.objects.filter(entrant=entrant).exclude(status__in=Challenge.WAITING)
    old = list(ended.order_by("-pk")[MOST_KEPT:])
    for challenge in old:
        _delete_files(challenge)
    old_ids = [challenge.pk for challenge in old]
    ended.filter(pk__in=old_ids, received__lte=times.now() - uploads.DAY).delete()


def _delete_files(challenge: Challenge) -> None:
    if challenge.folder:
        shutil.rmtree(server().options.results / challenge.folder, ignore_errors=True)
