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
    """What a bot answered to a question, and what it wrote to stderr meanwhile."""

    question: Question  # after a fault, this may be an earlier question than the one that was wanted
    move: Move | None  # None after a fault
    stderr: str
    fault: Fault | None = None


def questions_up_to(game: StoredGame, number: int) -> list[Question]:
    """All the questions to the seat that made move `number`, up to and including that move's. Raises UsageError."""
    moves = len(game.record.moves)
    if number > moves:
        raise UsageError(f"Game {game.id} has {count(moves, 'move')}, so there is no move {number}.")
    questions = [question for question in Replay(game).questions() if question.number <= number]
    return [question for question in questions if question.seat == questions[-1].seat]


def ask(bot: Bot, game: StoredGame, questions: Sequence[Question], executor: BotExecutor) -> Answer:
    """Put the questions to a fresh process of a bot, and return its answer to the last.

    The questions are those of the stored game, whatever the bot replies to the earlier ones.
    """
    if refusal := executor.startup_check(bot, game.rules, game.limits):
        raise BotError(f"{bot.name} cannot play. {refusal}")
    player = executor.player(bot, game.rules, game.limits)
    question = questions[0]
    player.last_chance = True
    try:
        player.start()
        for question in questions:
            # Refill the time bank: the question's `time_ms` is the stored bot's time, and not this bot's.
            player.begin_game()
            if player.running:
                player.connection.process.take_stderr()  # drop what it wrote before this question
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
