"""What the server keeps beside the results: accounts, links, tokens, and the work that waits for it."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone


class Entrant(models.Model):
    """A person or a team, who owns a bot's name."""

    name = models.TextField()
    folded_name = models.TextField(unique=True)


class Account(AbstractBaseUser):
    """One person's sign-in. A suspended account is not `is_active`."""

    USERNAME_FIELD = "username"

    objects = BaseUserManager["Account"]()
    username = models.CharField(max_length=60, unique=True, validators=[UnicodeUsernameValidator()])
    is_active = models.BooleanField(default=True)
    is_organiser = models.BooleanField(default=False)
    entrant = models.ForeignKey(Entrant, models.PROTECT, null=True, related_name="members")
    person = models.TextField(default="")  # who on the roster was invited


class Link(models.Model):
    """A link that works once. Only the hash of its secret is kept."""

    class Kind(models.TextChoices):
        ORGANISER = "organiser"
        INVITATION = "invitation"
        RESET = "reset"

    digest = models.CharField(max_length=64, unique=True)
    kind = models.TextField()
    expires = models.DateTimeField()
    entrant = models.ForeignKey(Entrant, models.PROTECT, null=True)  # whom an invitation joins
    account = models.ForeignKey(Account, models.CASCADE, null=True)  # whose password is reset
    made_by = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+")  # none for a command's link
    person = models.TextField(default="")


class Token(models.Model):
    """An entrant's key to the API. Only its hash is kept. One from `arena token` has no account."""

    digest = models.CharField(max_length=64, unique=True)
    entrant = models.ForeignKey(Entrant, models.PROTECT, related_name="tokens")
    account = models.ForeignKey(Account, models.CASCADE, null=True)
    label = models.TextField()
    made = models.DateTimeField(default=timezone.now)


class Submission(models.Model):
    """A job for the checker: to take in an upload, to go back to an earlier version, or to play practice games."""

    class Kind(models.TextChoices):
        UPLOAD = "upload"
        GO_BACK = "go back"
        PRACTICE = "practice"

    class Status(models.TextChoices):
        QUEUED = "queued"
        CHECKING = "checking"
        ACCEPTED = "accepted"
        REFUSED = "refused"

    entrant = models.ForeignKey(Entrant, models.PROTECT, related_name="submissions")
    kind = models.TextField()
    status = models.TextField(default=Status.QUEUED, db_index=True)
    received = models.DateTimeField()
    folder = models.TextField()  # of the bot's files, from the results folder
    title = models.TextField()  # the files' names, or the version's number
    hash = models.TextField(default="")
    started = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)  # set when the host has failed it
    detail = models.TextField(default="")  # how far its check is, or why it was refused
    report = models.TextField(default="")  # what `arena check` would print

    @property
    def is_waiting(self) -> bool:
        """Whether it has no verdict yet."""
        return self.status in (self.Status.QUEUED, self.Status.CHECKING)


class JuryRequest(models.Model):
    """An act of the jury. It waits for the runner, which alone writes to the results."""

    action = models.TextField()
    tournament = models.TextField(blank=True)
    bot = models.TextField(blank=True)
    games = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    made = models.DateTimeField(default=timezone.now)
    outcome = models.TextField(default="")  # empty while it waits
    failed = models.BooleanField(default=False)


class Announcement(models.Model):
    """The organiser's Markdown, shown above the pages."""

    text = models.TextField()
    made = models.DateTimeField(default=timezone.now)
