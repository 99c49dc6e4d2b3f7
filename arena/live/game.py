"""The games of one table. The referee runs ahead, and its events are shown one by one at a pace that people follow."""

import queue
import secrets
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from arena.live.bots import Adviser, player_for
from arena.live.people import People
from arena.live.plan import Command, Plan, View
from arena.live.view import SeatView
from arena.model.match import Fixture, MatchFactory
from arena.model.record import Fault, Record, StoredGame
from arena.model.settings import Settings
from arena.protocol.lines import Message
from arena.referee.executor import BotExecutor
from arena.referee.game import Referee
from arena.referee.player import HumanPlayer, Player
from arena.referee.series import Series
from arena.site.privacy import PLAIN_FAULTS
from arena.text import escape_controls
from arena.uno.events import Event

# The pause before an event and after it, as shares of the pace. A person's own move has none before it.
_BEFORE = {"play": 1, "color": 1, "draw": 0.7, "pass": 0.4, "skip": 0.4, "challenge": 1, "catch": 1, "round_end": 1}
_AFTER = {"round_start": 1, "round_end": 1.5, "challenge": 2.5, "catch": 1, "forfeit": 1.5}

Send = Callable[[list[View] | StoredGame], None]


class LiveGame:
    """One game at a table. `send` gets each person's view at every change, and the whole game once it is over."""

    def __init__(self, plan: Plan, names: Sequence[str], number: int, executor: BotExecutor, send: Send) -> None:
        self._plan = plan
        self._names = tuple(names)
        self._number = number
        self._executor = executor
        self._send = send
        self._bots = [player_for(bot, executor, plan.rules, plan.bot_setup.limits) for bot in plan.opponents]
        self._views = [SeatView(seat, len(names), plan.rules) for seat in range(plan.people)]
        self._turn: int | None = None
        self._reasons: dict[int, str] = {}  # of the forfeits that have been shown, by seat
        self._drawing: int | None = None  # the person who has asked to draw, until their draw has been shown

    def play(self, people: People, adviser: Adviser) -> None:
        """Play the game to its end. Its bots' processes end with it."""
        self._people = people
        self._adviser = adviser
        plan = self._plan
        seats = len(self._names)
        records = list[Record]()
        settings = Settings(name="play", seats=seats, rules=plan.rules, limits=plan.bot_setup.limits)
        match = MatchFactory(settings, secrets.token_hex(16)).match(())
        key = (
            plan.bot_setup.first_deal
            if plan.bot_setup.first_deal and not self._number
            else match.deal_key(self._number)
        )
        players: list[Player] = [*(HumanPlayer() for _ in self._views), *self._bots]
        with Series(players, plan.rules, self._executor.sandbox.policy.level, records.append) as series:
            self._referee = series.begin(Fixture(self._number, key, tuple(range(seats))))
            self._play_moves(self._referee)
            series.finish(self._referee)
        record = replace(records[0], faults=tuple(map(_public, records[0].faults)))
        self._send(StoredGame("play", match.id, self._names, ("",) * seats, plan.rules, settings.limits, record))

    def publish(self) -> None:
        """Send each person what they may know now."""
        shared = {"game": self._number, "turn": self._turn, "reasons": self._reasons}
        self._send([view.as_json() | self._people.as_json(seat) | shared for seat, view in enumerate(self._views)])

    def check_quotas(self) -> None:
        """Stop any bot that is over its quota."""
        self._referee.check_quotas()

    def _play_moves(self, referee: Referee) -> None:
        shown = 0
        by_person = False
        while True:
            for bot in self._bots:
                bot.pause()  # so that an open table costs no processor time while people think
            events = list(zip(*(referee.events(seat)[shown:] for seat in self._people.seats), strict=True))
            shown += len(events)
            self._show(events, at_once=by_person)
            if (seat := referee.seat) is None:
                return
            by_person = False
            if seat in referee.people:
                by_person = self._ask_person(seat)
            else:
                referee.step()

    def _show(self, events: Sequence[Sequence[Event]], at_once: bool) -> None:
        """Show events, each given as every person saw it. With `at_once`, the first needs no pause before it."""
        pace = self._plan.waits.pace
        for index, as_seen in enumerate(events):
            event = as_seen[0]
            if not (self._await_forced_draw(event) or (at_once and not index)):
                self._people.pause(pace * _BEFORE.get(event["event"], 0))
            for view, seen in zip(self._views, as_seen, strict=True):
                view.show(seen)
            if event["event"] == "forfeit":
                self._explain_forfeit(event["seat"])
            following = events[index + 1][0] if index + 1 < len(events) else None
            self._turn = following.get("seat") if following else self._referee.seat
            if event["event"] == "round_end" and following and following["event"] == "round_start":
                self._people.gather("continue", self._plan.waits.move)
            else:
                self.publish()
                self._people.pause(pace * _AFTER.get(event["event"], 0))
        if not events:
            self._turn = self._referee.seat
            self.publish()

    def _explain_forfeit(self, seat: int) -> None:
        fault = next(fault for fault in self._referee.faults if fault.seat == seat)
        self._reasons[seat] = _public(fault).detail
        if self._plan.bot_setup.prints_faults:
            lines = [f"{self._names[seat]} has forfeited. {fault.detail}"]
            evidence = {"reply": fault.reply, "stderr": fault.stderr}
            lines += [f"Its {name}: {text}" for name, text in evidence.items() if text]
            print(escape_controls("\n".join(lines)), file=sys.stderr)

    def _await_forced_draw(self, event: Event) -> bool:
        """Let a person with nothing to play take their card, though the referee has drawn it. Say if they did."""
        if event["event"] == "reshuffle":
            return False
        seat = event["seat"] if event.get("reason") == "turn" else None
        asked = self._drawing
        self._drawing = seat
        if seat is None or seat == asked or seat not in self._people.seats:
            return False
        return self._people.ask(seat, "play", [{"action": "draw"}], lambda: 0, self._plan.waits.move) is not None

    def _ask_person(self, seat: int) -> bool:
        """Make the move of a person's seat. Return whether they chose it themselves."""
        question = self._referee.question()
        people = self._people
        waits = self._plan.waits
        phase = question["phase"]
        legal = question["legal"]
        advise = partial(self._adviser.choice, question, self._referee.events(seat))
        reply: Message | None
        if phase == "catch" and seat not in people.away:
            reply = people.offer(seat, phase, legal, waits.catch) or {"action": "pass"}
        else:
            reply = people.ask(seat, phase, legal, advise, waits.move)
        chosen = reply or legal[advise() or 0]
        self._drawing = seat if chosen["action"] == "draw" else None
        self._referee.answer(seat, chosen)
        return reply is not None


def _public(fault: Fault) -> Fault:
    """A fault in a player's words. Its own may name a hidden card, or quote the bot."""
    return Fault(fault.seat, fault.kind, PLAIN_FAULTS[fault.kind], forfeit=fault.forfeit)


def play_games(
    plan: Plan, names: Sequence[str], executor: BotExecutor, commands: "queue.Queue[Command]", send: Send
) -> None:
    """Play a game, and another whenever the people ask for a rematch. It never returns."""
    game = LiveGame(plan, names, 0, executor, send)
    people = People(plan.people, commands, lambda: game.publish(), lambda: game.check_quotas())
    adviser = Adviser(executor, plan.rules)
    played = 0
    while True:
        game.play(people, adviser)
        people.gather("rematch", plan.waits.move)
        played += 1
        game = LiveGame(plan, names, played, executor, send)
