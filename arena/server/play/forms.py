"""What browsers send: a new table, a name, and a command at a table."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from arena.live.plan import MAX_PEOPLE, Command, Opponent, Plan, Waits
from arena.server.play.service import Offer
from arena.text import count, one_line
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules

MAX_NAME = 24
PACES = {"Slow": 1.6, "Normal": 1.0, "Quick": 0.45}  # as multiples of the service's pace
SWITCHES = {
    "stacking": "A Draw Two may be answered with another",
    "stacking_draw_four": "A Wild Draw Four may be answered with another",
    "draw_until_playable": "Draw until you can play",
    "must_play": "You must play if you can",
    "opening_action": "An action card that is turned up first takes effect",
}
WILD_DRAW_FOUR = {
    "challenge": "may be a bluff, and may be challenged",
    "honest": "only without the colour in force",
    "free": "at any time",
}

_LENGTHS = (Rules(rounds=1), Rules(rounds=3), Rules(target=200), Rules(target=500))
_MAX_UNO_PENALTY = 108


def length_of(rules: Rules) -> str:
    """Say how long a game is under these rules, in a few words."""
    return count(rules.rounds, "round") if rules.rounds else f"To {rules.target:,}"


def _choice_field(values: Any, what: str) -> forms.ChoiceField:
    message = f"Choose {what} from the list."
    choices = [(value, value) for value in values]
    return forms.ChoiceField(choices=choices, error_messages={"required": message, "invalid_choice": message})


class NameForm(forms.Form):
    """The name that the others at a table see. It may be left empty."""

    name = forms.CharField(
        required=False,
        max_length=MAX_NAME,
        error_messages={"max_length": f"Choose a name of at most {MAX_NAME} characters."},
    )

    def clean_name(self) -> str:
        return one_line(self.cleaned_data["name"])


class TableForm(NameForm):
    """The people, bots, length, rules and pace of a new table, out of what is on offer."""

    def __init__(self, offer: Offer, data: QueryDict | None, name: str) -> None:
        self._offer = offer
        self.menu: dict[str, dict[str, str]] = {}  # the bots' labels, by heading and then by key
        self._bots: dict[str, Opponent] = {}  # by key
        first_key_by_name: dict[str, str] = {}
        for heading, bots in offer.opponents.items():
            for label, bot in bots.items():
                key = f"{heading}/{bot.name}"
                self.menu.setdefault(heading, {})[key] = label
                self._bots[key] = bot
                first_key_by_name.setdefault(bot.name, key)
        self.lengths = {length_of(rules): rules for rules in (*_LENGTHS, offer.rules)}
        initial = {
            "name": name[:MAX_NAME],
            "people": 1,
            "bots": [first_key_by_name[bot_name] for bot_name in offer.suggested if bot_name in first_key_by_name],
            "length": length_of(offer.rules),
            "pace": "Normal",
        }
        super().__init__(data, initial=offer.rules.model_dump() | initial)
        self._add_fields()

    def _add_fields(self) -> None:
        """Add the fields beside `name`. They are made for each form, since some choices depend on the offer."""
        penalty_error = f"The cards for a missed UNO call must be a whole number from 0 to {_MAX_UNO_PENALTY}."
        self.fields |= {
            "people": _choice_field(range(1, MAX_PEOPLE + 1), "the number of people"),
            "bots": forms.MultipleChoiceField(
                required=False,
                choices=[(key, key) for key in ("", *self._bots)],
                error_messages={"invalid_choice": "One of those bots is no longer on offer. Choose another."},
            ),
            "length": _choice_field(self.lengths, "a length"),
            "pace": _choice_field(PACES, "a pace"),
            "wild_draw_four": _choice_field(WILD_DRAW_FOUR, "a rule for the Wild Draw Four"),
            "uno_penalty": forms.IntegerField(
                min_value=0,
                max_value=_MAX_UNO_PENALTY,
                error_messages=dict.fromkeys(("required", "invalid", "min_value", "max_value"), penalty_error),
            ),
            **{switch: forms.BooleanField(required=False) for switch in SWITCHES},
        }

    def clean_bots(self) -> list[str]:
        return [key for key in self.cleaned_data["bots"] if key]

    def clean(self) -> None:
        if self.errors:
            return
        seats = int(self.cleaned_data["people"]) + len(self.cleaned_data["bots"])
        if seats < MIN_SEATS:
            raise forms.ValidationError("You need someone to play against. Add a bot or another person.")
        if seats > MAX_SEATS:
            surplus = count(seats - MAX_SEATS, "bot")
            raise forms.ValidationError(f"A table has {MAX_SEATS} seats, and you chose {seats}. Remove {surplus}.")

    def plan(self, waits: Waits) -> Plan:
        """Return the plan of the table that a valid form asks for."""
        chosen = self.cleaned_data
        changes = {rule: chosen[rule] for rule in (*SWITCHES, "wild_draw_four", "uno_penalty")}
        length = self.lengths[chosen["length"]]
        changes |= length.model_dump(include={"rounds", "target"})
        return Plan(
            people=int(chosen["people"]),
            opponents=tuple(self._bots[key] for key in chosen["bots"]),
            rules=self._offer.rules.model_copy(update=changes),
            bot_setup=self._offer.bot_setup,
            waits=replace(waits, pace=waits.pace * PACES[chosen["pace"]]),
        )


class CommandForm(forms.Form):
    """A `Command` without its seat, which only the browser's cookie can give."""

    kind = _choice_field(("answer", "hint", "return", "start"), "a command")
    question = forms.IntegerField(required=False)
    choice = forms.IntegerField(required=False)
    uno = forms.BooleanField(required=False)

    def command(self, seat: int) -> Command:
        """Return the command that a valid form gives for a seat."""
        fields = self.cleaned_data
        return Command(seat, fields["kind"], fields["question"] or 0, fields["choice"] or 0, fields["uno"])


def problems_of(form: forms.Form) -> list[str]:
    """Return all of a form's error messages."""
    problems: list[str] = []
    for field_errors in form.errors.values():
        problems.extend(str(message) for message in field_errors)
    return problems
