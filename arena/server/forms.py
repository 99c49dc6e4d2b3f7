"""The server's forms, apart from those that allauth brings."""

from typing import Any

from allauth.core import context
from django import forms
from django.http import HttpRequest

from arena.bots.names import MAX_NAME
from arena.server import accounts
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
_NEEDED = {
    "disqualify": ("bot", "reason"),
    "reinstate": ("bot",),
    "rejudge": ("reason",),
    **dict.fromkeys(("freeze", "unfreeze", "release", "reveal"), ("tournament",)),
}


class SignupFields(forms.Form):
    """What signing up asks beside a username and a password. An invitation has already named the bot."""

    bot = forms.CharField(
        label="Your bot's name", max_length=MAX_NAME, help_text="Everyone sees it. It cannot be changed."
    )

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
        for name in _NEEDED.get(typed.get("action", ""), ()):
            if not typed.get(name) and name not in self.errors:
                self.add_error(name, f"This act needs one {name}.")
        if typed.get("action") == "rejudge" and not (typed.get("bot") or typed.get("games")):
            self.add_error("games", "Name some games, or the bot whose forfeits to play again.")


def _offer_tournaments(form: forms.Form, default: str) -> None:
    state, field = server(), form.fields["tournament"]
    names = [each.name for each in (*state.contest.tournaments, *(state.site.contents if state.site else ()))]
    assert isinstance(field, forms.ChoiceField)
    field.choices = [("", default), *((name, name) for name in dict.fromkeys(names))]
