"""`arena ask`: putting one question of a stored game to a bot."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from arena.errors import BotError, UsageError
from arena.model.bot import Bot
from arena.model.record import Fault, StoredGame
from arena.protocol.lines import Message
from arena.referee.executor import BotExecutor
from arena.referee.faults import FaultError
from arena.referee.replay import Question, Replay
from arena.text import count
from arena.uno.moves import CHOICE_OF, Move


class Answer(NamedTuple):
    """A bot's `move` and `stderr` for a question. After a `fault` it has no move, and the question may be earlier."""

    question: Question
    move: Move | None
    stderr: str
    fault: Fault | None = None


def questions_up_to(game: StoredGame, number: int) -> list[Question]:
    """The question of the move with this number, after all the earlier ones to its seat. Raises UsageError."""
    if number > (moves := len(game.record.moves)):
        raise UsageError(f"Game {game.id} has {count(moves, 'move')}, so there is no move {number}.")
    questions = [question for question in Replay(game).questions() if question.number <= number]
    return [question for question in questions if question.seat == questions[-1].seat]


def ask(bot: Bot, game: StoredGame, questions: Sequence[Question], executor: BotExecutor) -> Answer:
    """Put the questions to a fresh process, and return its answer to the last. The earlier replies change nothing."""
    if refusal := executor.startup_check(bot, game.rules, game.limits):
        raise BotError(f"{bot.name} cannot play. {refusal}")
    player = executor.player(bot, game.rules, game.limits)
    question = questions[0]
    player.last_chance = True
    try:
        player.start()
        for question in questions:
            player.begin_game()  # a full bank, since `time_ms` tells of the stored bot's time and not of this one's
            if player.running:
                player.connection.process.take_stderr()
            move = player.ask(question.line)
            if not _is_legal(move, orjson.loads(question.line)) or player.deferred_fault:
                raise player.reject(question.line)
        return Answer(question, move, player.connection.process.take_stderr())
    except FaultError as error:
        fault = error.at(question.seat)
        return Answer(question, None, fault.stderr, fault)
    finally:
        player.stop()


def _is_legal(move: Move, message: Message) -> bool:
    return any(CHOICE_OF[move] == entry.get("card", entry["action"]) for entry in message["legal"])
