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
_PAUSE_BEFORE = {
    "play": 1,
    "color": 1,
    "draw": 0.7,
    "pass": 0.4,
    "skip": 0.4,
    "challenge": 1,
    "catch": 1,
    "round_end": 1,
}
_PAUSE_AFTER = {"round_start": 1, "round_end": 1.5, "challenge": 2.5, "catch": 1, "forfeit": 1.5}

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
        self._forfeit_reasons: dict[int, str] = {}  # by seat, for the forfeits that have been shown
        self._drawing_seat: int | None = None  # the person who has asked to draw, until their draw has been shown

    def play(self, people: People, adviser: Adviser) -> None:
        """Play the game to its end. Its bots' processes end with it."""
        self._people = people
        self._adviser = adviser
        plan = self._plan
        seats = len(self._names)
        records: list[Record] = []
        settings = Settings(name="play", seats=seats, rules=plan.rules, limits=plan.bot_setup.limits)
        match = MatchFactory(settings, secrets.token_hex(16)).match(())
        if self._number == 0 and plan.bot_setup.first_deal:
            deal_key = plan.bot_setup.first_deal
        else:
            deal_key = match.deal_key(self._number)
        players: list[Player] = [*(HumanPlayer() for _ in self._views), *self._bots]
        with Series(players, plan.rules, self._executor.sandbox.policy.level, records.append) as series:
            self._referee = series.begin(Fixture(self._number, deal_key, tuple(range(seats))))
            self._play_moves(self._referee)
            series.finish(self._referee)
        public_faults = tuple(_public_fault(fault) for fault in records[0].faults)
        record = replace(records[0], faults=public_faults)
        no_hashes = ("",) * seats
        self._send(StoredGame("play", match.id, self._names, no_hashes, plan.rules, settings.limits, record))

    def publish(self) -> None:
        """Send each person what they may know now."""
        shared = {"game": self._number, "turn": self._turn, "reasons": self._forfeit_reasons}
        views = [view.as_json() | self._people.as_json(seat) | shared for seat, view in enumerate(self._views)]
        self._send(views)

    def check_quotas(self) -> None:
        """Stop any bot that is over its quota."""
        self._referee.check_quotas()

    def _play_moves(self, referee: Referee) -> None:
        """Show the new events and then get the next move, until the game is over."""
        events_shown = 0
        person_just_moved = False
        while True:
            for bot in self._bots:
                bot.pause()  # so that an open table costs no processor time while people think
            new_events_by_seat = [referee.events(seat)[events_shown:] for seat in self._people.seats]
            events = list(zip(*new_events_by_seat, strict=True))
            events_shown += len(events)
            self._show(events, at_once=person_just_moved)
            seat = referee.seat
            if seat is None:
                return
            if seat in referee.people:
                person_just_moved = self._ask_person(seat)
            else:
                person_just_moved = False
                referee.step()

    def _show(self, events: Sequence[Sequence[Event]], at_once: bool) -> None:
        """Show events one by one, with pauses. With `at_once`, the first event has no pause before it.

        Each item of `events` is one event, in the form in which each person's seat sees it.
        """
        if not events:
            self._turn = self._referee.seat
            self.publish()
            return
        pace = self._plan.waits.pace
        for index, event_by_seat in enumerate(events):
            event = event_by_seat[0]
            kind = event["event"]
            person_drew = self._await_forced_draw(event)
            is_immediate = person_drew or (at_once and index == 0)
            if not is_immediate:
                self._people.pause(pace * _PAUSE_BEFORE.get(kind, 0))

            for view, seat_event in zip(self._views, event_by_seat, strict=True):
                view.show(seat_event)
            if kind == "forfeit":
                self._explain_forfeit(event["seat"])

            next_event = events[index + 1][0] if index + 1 < len(events) else None
            self._turn = next_event.get("seat") if next_event else self._referee.seat
            if kind == "round_end" and next_event and next_event["event"] == "round_start":
                self._people.wait_for_agreement("continue", self._plan.waits.move)
            else:
                self.publish()
                self._people.pause(pace * _PAUSE_AFTER.get(kind, 0))

    def _explain_forfeit(self, seat: int) -> None:
        """Note why a seat has forfeited, for the views. Print the evidence too, if the plan asks for that."""
        fault = next(fault for fault in self._referee.faults if fault.seat == seat)
        self._forfeit_reasons[seat] = _public_fault(fault).detail
        if self._plan.bot_setup.prints_faults:
            lines = [f"{self._names[seat]} has forfeited. {fault.detail}"]
            evidence = {"reply": fault.reply, "stderr": fault.stderr}
            lines += [f"Its {name}: {text}" for name, text in evidence.items() if text]
            print(escape_controls("\n".join(lines)), file=sys.stderr)

    def _await_forced_draw(self, event: Event) -> bool:
        """If an event is a draw that a person did not choose, wait for them to take the card. Return whether they did.

        The referee draws for a seat that has nothing to play, without asking it.
        """
        if event["event"] == "reshuffle":
            return False
        is_draw_on_turn = event.get("reason") == "turn"
        seat = event["seat"] if is_draw_on_turn else None
        already_drawing = self._drawing_seat
        self._drawing_seat = seat
        if seat is None or seat == already_drawing or seat not in self._people.seats:
            return False
        only_draw = [{"action": "draw"}]
        answer = self._people.ask(seat, "play", only_draw, advise=lambda: 0, seconds=self._plan.waits.move)
        return answer is not None

    def _ask_person(self, seat: int) -> bool:
        """Make the move of a person's seat, which the adviser chooses if they are away.

        Return whether the move is the person's own.
        """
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
        chosen = reply or legal[advise() or 0]  # the first legal move, if the adviser fails too
        self._drawing_seat = seat if chosen["action"] == "draw" else None
        self._referee.answer(seat, chosen)
        return reply is not None


def _public_fault(fault: Fault) -> Fault:
    """Return a fault as people at the table may see it. Its own detail may name a hidden card, or quote the bot."""
    return Fault(fault.seat, fault.kind, PLAIN_FAULTS[fault.kind], forfeit=fault.forfeit)


def play_games(
    plan: Plan, names: Sequence[str], executor: BotExecutor, commands: "queue.Queue[Command]", send: Send
) -> None:
    """Play a game, and another whenever the people ask for a rematch. This function never returns."""
    game = LiveGame(plan, names, 0, executor, send)
    # These are lambdas so that they reach whichever `game` is the current one.
    people = People(plan.people, commands, changed=lambda: game.publish(), tick=lambda: game.check_quotas())
    adviser = Adviser(executor, plan.rules)
    played = 0
    while True:
        game.play(people, adviser)
        people.wait_for_agreement("rematch", plan.waits.move)
        played += 1
        game = LiveGame(plan, names, played, executor, send)
