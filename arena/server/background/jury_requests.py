"""Carrying out, in the runner, the acts that the organiser has asked for on the jury's page."""

import logging
from collections.abc import Callable
from dataclasses import replace

from arena.errors import ArenaError
from arena.server import submissions
from arena.server.models import JuryRequest
from arena.store.database import BusyError
from arena.text import count, join_words
from arena.tournament import jury
from arena.tournament.file import Contest
from arena.tournament.run import Reporter
from arena.tournament.start import RunOptions

log = logging.getLogger(__name__)


def next_request() -> JuryRequest | None:
    """The oldest request that is ready. A freeze needs the verdict of every earlier upload, and holds up later acts.

    Only the acts on bots and games, whose effect does not depend on it, may pass it.
    """
    waiting = JuryRequest.objects.filter(outcome="").order_by("pk")
    if (request := waiting.first()) and request.action == "freeze" and submissions.settled_until() < request.made:
        return waiting.filter(action__in=("disqualify", "reinstate", "rejudge")).first()
    return request


def carry_out_next(load: Callable[[], Contest], options: RunOptions, reporter: Reporter) -> None:
    """Carry out the next request, and note its outcome. Raises BusyError, and then the request still waits."""
    if not (request := next_request()):
        return
    try:
        request.outcome = _carry_out(request, load, replace(options, only=request.tournament or None), reporter)
    except BusyError:
        raise
    except ArenaError as error:
        request.outcome, request.failed = str(error), True
    request.save()
    log.info("jury: %s", request.outcome)


def _carry_out(request: JuryRequest, load: Callable[[], Contest], options: RunOptions, reporter: Reporter) -> str:
    results, name, reason = options.results, request.tournament, request.reason
    match request.action:
        case "disqualify" | "reinstate":
            act = jury.disqualify(results, request.bot, options.only, reason, undo=request.action == "reinstate")
            outcome = "is back in" if request.action == "reinstate" else "is disqualified from"
            return f"{act.bot} {outcome} {name or 'every tournament'}."
        case "freeze":
            frozen = jury.freeze(name, load, replace(options, as_of=request.made), reporter, reason)
            return f"{name} is frozen, with {count(len(frozen.bots), 'bot')}."
        case "unfreeze":
            jury.unfreeze(results, name, reason)
            return f"{name} is no longer frozen."
        case "rejudge":
            played = jury.rejudge(load(), options, reporter, reason, request.games.split(), request.bot or None)
            return f"Played {count(sum(played.values()), 'game')} again."
        case _:
            closed = jury.reveal(results, name, force=False)
            return f"Revealed the seed of {join_words(each.name for each in closed)}."
