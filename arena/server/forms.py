"""The server's forms, apart from those that allauth brings."""

from collections.abc import Mapping, Sequence
from typing import Any

from allauth.core import context
from django import forms
from django.http import HttpRequest

from arena.bots.names import MAX_NAME
from arena.live.plan import Opponent
from arena.model.entrant import HandIn
from arena.server import accounts
from arena.server.challenges import DEFAULT_GAMES, DEFAULT_RIVAL, MOST_GAMES
from arena.server.models import Account
from arena.server.refusals import RefusalError
from arena.server.signup import link_in_session
from arena.server.state import server
from arena.tournament.jury import MAX_REASON

JURY_ACTIONS = {
    "disqualify": "Disqualify a bot",
    "reinstate": "Put a disqualified bot back",
    "rejudge": "Play games again: those named, or a bot's forfeits",
    "freeze": "Freeze a tournament",
    "unfreeze": "Undo a freeze",
    "release": "Release a tournament from its embargo",
    "reveal": "Reveal a tournament's seed, which closes it for good",
}
_BOT_NAME_HELP = "Everyone sees it. You can give the bot another label later."
_FIELDS_NEEDED_BY_ACTION = {
    "disqualify": ("bot", "reason"),
    "reinstate": ("bot",),
    "rejudge": ("reason",),
    "freeze": ("tournament",),
    "unfreeze": ("tournament",),
    "release": ("tournament",),
    "reveal": ("tournament",),
}


class SignupFields(forms.Form):
    """What signing up asks beside a username and a password. An invitation has already named the bot."""

    bot = forms.CharField(label="Your bot's name", max_length=MAX_NAME, help_text=_BOT_NAME_HELP)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if link_in_session(context.request):
            del self.fields["bot"]

    def clean_bot(self) -> str:
        try:
            with server().reading() as store:
                return accounts.check_name_is_free(store, server().contest, self.cleaned_data["bot"])
        except RefusalError as error:
            raise forms.ValidationError(str(error)) from None

    def signup(self, request: HttpRequest, user: Account) -> None:
        """allauth requires this method. `AccountAdapter.save_user` has done the work."""


class InviteForm(forms.Form):
    """Whom to invite."""

    name = forms.CharField(
        label="Entrant",
        max_length=MAX_NAME,
        help_text="A new name, or a roster id. For a team, make one link for each member, under the same name.",
    )


class NewBotForm(forms.Form):
    """The name of a new bot, for someone who is in no team."""

    bot = forms.CharField(label="Your bot's name", max_length=MAX_NAME, help_text=_BOT_NAME_HELP)


class MoveForm(forms.Form):
    """Where the organiser moves a person."""

    entrant = forms.CharField(
        label="To this entrant",
        required=False,
        max_length=MAX_NAME,
        help_text="A name or a label. A new name makes a new entrant, and none takes them out of their team.",
    )


class LabelForm(forms.Form):
    """An entrant's new label."""

    name = forms.CharField(
        label="Label", required=False, max_length=MAX_NAME, help_text="Pages show it in place of the bot's name."
    )


class DeleteForm(forms.Form):
    """The confirmation that an account is to be deleted."""

    username = forms.CharField(label="To confirm, type the username", max_length=60)

    def __init__(self, data: Any, account: Account) -> None:
        super().__init__(data)
        self._username = account.username

    def clean_username(self) -> str:
        if self.cleaned_data["username"].lower() != self._username.lower():
            raise forms.ValidationError(f"Type {self._username}.")
        return self._username


class ChallengeForm(forms.Form):
    """A challenge. Its bot is one of the `versions`, unless files come with it."""

    number = forms.ChoiceField(label="Your bot", required=False)
    file = forms.FileField(
        label="Or other files", required=False, help_text="One source file or a zip. It is not handed in."
    )
    rival = forms.ChoiceField()
    games = forms.IntegerField(min_value=2, max_value=MOST_GAMES, initial=DEFAULT_GAMES)

    def __init__(
        self, *args: Any, versions: Sequence[HandIn], rivals: Mapping[str, Mapping[str, Opponent]], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._versions = {str(version.number): version for version in versions}
        number_field = self.fields["number"]
        assert isinstance(number_field, forms.ChoiceField)
        number_field.choices = [(number, f"Version {number}") for number in self._versions]
        rival_field = self.fields["rival"]
        assert isinstance(rival_field, forms.ChoiceField)
        rival_field.choices = [(heading, _rival_choices(group)) for heading, group in rivals.items()]
        rival_field.initial = DEFAULT_RIVAL
        if not versions:
            del self.fields["number"]
            self.fields["file"].label = "Your bot"

    def version(self) -> HandIn | None:
        """The version that a valid form names, if any."""
        return self._versions.get(self.cleaned_data.get("number", ""))


def _rival_choices(rivals_by_label: Mapping[str, Opponent]) -> list[tuple[str, str]]:
    return [(bot.name, label) for label, bot in rivals_by_label.items()]


class TokenForm(forms.Form):
    """A new token."""

    label = forms.CharField(label="Where you will use it", max_length=60, initial="my laptop")


class AnnouncementForm(forms.Form):
    """A new announcement."""

    text = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 4}), help_text="In Markdown.")


class GradesForm(forms.Form):
    """The flags of `arena grades` and `arena feedback`."""

    tournament = forms.ChoiceField(required=False)
    threshold = forms.CharField(
        required=False, max_length=500, help_text="The win rate to reach against the house bots: 60%, or random=80%."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _offer_tournaments(self, "The last one that is not a final")


class JuryForm(forms.Form):
    """An act of the jury."""

    action = forms.ChoiceField(choices=list(JURY_ACTIONS.items()))
    tournament = forms.ChoiceField(required=False)
    bot = forms.CharField(required=False, max_length=MAX_NAME, help_text="Its name, label or roster id.")
    games = forms.CharField(required=False, max_length=20_000, help_text="To play again: ids, with spaces between.")
    round = forms.IntegerField(required=False, min_value=1, help_text="To release a knockout or a Swiss only that far.")
    reason = forms.CharField(required=False, max_length=MAX_REASON, help_text="Everyone sees it, in the jury's log.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _offer_tournaments(self, "Every tournament that is not archived")

    def clean(self) -> None:
        typed = self.cleaned_data
        for name in _FIELDS_NEEDED_BY_ACTION.get(typed.get("action", ""), ()):
            if not typed.get(name) and name not in self.errors:
                self.add_error(name, f"This act needs one {name}.")
        if typed.get("action") == "rejudge" and not (typed.get("bot") or typed.get("games")):
            self.add_error("games", "Name some games, or the bot whose forfeits to play again.")


def _offer_tournaments(form: forms.Form, blank_label: str) -> None:
    """Fill a form's menu of tournaments: a blank choice, those in the file, and any others on the site."""
    state = server()
    names = [tournament.name for tournament in state.contest.tournaments]
    if site := state.site:
        names += [content.name for content in site.contents]
    choices = [(name, name) for name in dict.fromkeys(names)]
    field = form.fields["tournament"]
    assert isinstance(field, forms.ChoiceField)
    field.choices = [("", blank_label), *choices]
