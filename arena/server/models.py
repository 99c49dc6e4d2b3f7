"""What the server keeps beside the results: accounts, links, tokens, practice games and announcements.

Each `entrant` is the name of an entrant in the results, which never changes.
"""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac


class Account(AbstractBaseUser):
    """One person's sign-in. A suspended account is not `is_active`."""

    USERNAME_FIELD = "username"

    objects = BaseUserManager["Account"]()
    username = models.CharField(max_length=60, unique=True, validators=[UnicodeUsernameValidator()])
    is_active = models.BooleanField(default=True)
    is_organiser = models.BooleanField(default=False)
    entrant = models.TextField(default="")  # empty for an organiser
    person = models.TextField(default="")  # who on the roster was invited
    suspensions = models.IntegerField(default=0)

    def get_session_auth_hash(self) -> str:
        """Django ends the sessions whose hash is not this. So each suspension ends them, as a new password does."""
        usual = super().get_session_auth_hash()
        return salted_hmac(usual, str(self.suspensions), algorithm="sha256").hexdigest() if self.suspensions else usual


class Link(models.Model):
    """A link that works once. Only the hash of its secret is kept."""

    class Kind(models.TextChoices):
        ORGANISER = "organiser"
        INVITATION = "invitation"
        RESET = "reset"

    digest = models.CharField(max_length=64, unique=True)
    kind = models.TextField()
    expires = models.DateTimeField()
    entrant = models.TextField(default="")  # whom an invitation joins
    account = models.ForeignKey(Account, models.CASCADE, null=True)  # whose password is reset
    made_by = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+")  # none for a command's link
    person = models.TextField(default="")


class Token(models.Model):
    """An entrant's key to the API. Only its hash is kept. One from `arena token` has no account."""

    digest = models.CharField(max_length=64, unique=True)
    entrant = models.TextField(default="")
    account = models.ForeignKey(Account, models.CASCADE, null=True)
    label = models.TextField()
    made = models.DateTimeField(default=timezone.now)


class Practice(models.Model):
    """Unrated games of one version against the house bots, for the checker to play."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        CHECKING = "checking"
        ACCEPTED = "accepted"
        REFUSED = "refused"

    WAITING = (Status.QUEUED, Status.CHECKING)

    entrant = models.TextField(db_index=True)
    status = models.TextField(default=Status.QUEUED, db_index=True)
    received = models.DateTimeField(default=timezone.now)
    folder = models.TextField()  # of the bot's files, from the results folder
    title = models.TextField()  # the version's number
    detail = models.TextField(default="")  # how far the games are, or their results
    report = models.TextField(default="")  # the evidence of any fault

    @property
    def is_waiting(self) -> bool:
        """Whether the games are still to be played."""
        return self.status in self.WAITING


class Announcement(models.Model):
    """The organiser's Markdown, shown above the pages."""

    text = models.TextField()
    made = models.DateTimeField(default=timezone.now)
