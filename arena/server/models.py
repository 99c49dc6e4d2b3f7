"""What the server keeps beside the results: accounts, links, tokens, challenges, drafts and announcements.

Each `entrant` is the name of an entrant in the results, which never changes.
"""

from datetime import timedelta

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
        """A hash that changes with the password and with each suspension. Django ends sessions that have another."""
        password_hash = super().get_session_auth_hash()
        if not self.suspensions:
            return password_hash
        return salted_hmac(password_hash, str(self.suspensions), algorithm="sha256").hexdigest()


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
    """An entrant's key to the API. Only its hash is kept. A token from `arena token` has no account."""

    digest = models.CharField(max_length=64, unique=True)
    entrant = models.TextField(default="")
    account = models.ForeignKey(Account, models.CASCADE, null=True)
    label = models.TextField()
    made = models.DateTimeField(default=timezone.now)


class Challenge(models.Model):
    """Unrated games of an entrant's files against a rival, for the runner to play.

    A relative path in a field starts from the results folder.
    """

    class Status(models.TextChoices):
        QUEUED = "queued"
        PLAYING = "playing"
        DONE = "done"
        STOPPED = "stopped"
        REFUSED = "refused"

    WAITING = (Status.QUEUED, Status.PLAYING)
    STOPPED_EARLY = "It was stopped before its end."

    entrant = models.TextField(db_index=True)
    author = models.ForeignKey(Account, models.SET_NULL, null=True)  # whose draft plays, if one does
    status = models.TextField(default=Status.QUEUED, db_index=True)
    is_stop_wanted = models.BooleanField(default=False)
    received = models.DateTimeField(default=timezone.now)
    title = models.TextField()  # which of the entrant's files play
    folder = models.TextField(default="")  # of its games
    own_name = models.TextField(default="")  # this name and `rival_name` are as the site shows them
    own_path = models.TextField(default="")
    rival_name = models.TextField(default="")
    rival_label = models.TextField(default="")
    rival_path = models.TextField(default="")
    rival_commands = models.JSONField(default=list)  # `run` and `build`
    seed = models.TextField(default="")
    games = models.IntegerField(default=0)
    played = models.IntegerField(default=0)
    seconds = models.FloatField(default=0)  # of the workers' time
    detail = models.TextField(default="")  # what `arena compare` would print, or why nothing was played
    result = models.JSONField(null=True)  # what `arena compare --json` would print
    report = models.TextField(default="")  # the evidence of any fault
    stderr = models.TextField(default="")  # of the entrant's bot, in the first game

    @property
    def is_waiting(self) -> bool:
        """Whether games are still to be played."""
        return self.status in self.WAITING

    @property
    def rival_title(self) -> str:
        """What pages call the rival. A house bot's label is "name: style", and the style is left out."""
        if self.rival_label.startswith(f"{self.rival_name}: "):
            return self.rival_label.partition(": ")[0]
        return self.rival_label

    @property
    def uploaded_files(self) -> str:
        """The folder that holds any files that were uploaded for the challenge, until the challenge ends."""
        return f"{self.folder}/files"

    @classmethod
    def today(cls, entrant: str) -> "models.QuerySet[Challenge]":
        """An entrant's challenges of the last 24 hours."""
        return cls.objects.filter(entrant=entrant, received__gt=timezone.now() - timedelta(days=1))

    @classmethod
    def seconds_today(cls, entrant: str) -> float:
        """The workers' time that an entrant's challenges of the last 24 hours have taken."""
        return float(sum(cls.today(entrant).values_list("seconds", flat=True)))


class Draft(models.Model):
    """What a person has in the editor."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True)
    language = models.TextField()
    text = models.TextField()


class Announcement(models.Model):
    """The organiser's Markdown, shown above the pages."""

    text = models.TextField()
    made = models.DateTimeField(default=timezone.now)
