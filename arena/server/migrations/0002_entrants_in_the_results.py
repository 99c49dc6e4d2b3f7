"""Entrants and uploads have moved to the results, whose migration to format 3 has copied them by now."""

import logging
from typing import Any

import django.utils.timezone
from django.db import migrations, models

_OWNERS = ("account", "link", "token")
_TEXTS_OF_A_CHALLENGE = (
    *("folder", "own_name", "own_path", "rival_name", "rival_label", "rival_path"),
    *("seed", "detail", "report", "stderr"),
)

log = logging.getLogger("arena.server")


def name_entrants(apps: Any, schema_editor: Any) -> None:
    for entrant in apps.get_model("server", "Entrant").objects.all():
        for model in _OWNERS:
            apps.get_model("server", model).objects.filter(entrant=entrant).update(entrant_name=entrant.name)


def keep_practice_games(apps: Any, schema_editor: Any) -> None:
    """They become challenges that have ended. Their games were never stored."""
    kept = ("id", "received", "title", "detail", "report")
    for each in apps.get_model("server", "Submission").objects.filter(kind="practice"):
        values = {field: getattr(each, field) for field in kept}
        status = {"accepted": "done", "refused": "refused"}.get(each.status, "stopped")
        challenges = apps.get_model("server", "Challenge").objects
        challenges.create(entrant=each.entrant.name, status=status, rival_label="the house bots", **values)


def tell_of_waiting_acts(apps: Any, schema_editor: Any) -> None:
    for each in apps.get_model("server", "JuryRequest").objects.filter(outcome=""):
        act = " ".join(filter(None, [each.action, each.bot, each.tournament, each.games, each.reason]))
        log.warning("This act of the jury was still waiting at the upgrade. Make it again: %s", act)


class Migration(migrations.Migration):
    dependencies = [("server", "0001_accounts_and_queue")]

    operations = [
        migrations.CreateModel(
            name="Challenge",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entrant", models.TextField(db_index=True)),
                ("status", models.TextField(db_index=True, default="queued")),
                ("is_stop_wanted", models.BooleanField(default=False)),
                ("received", models.DateTimeField(default=django.utils.timezone.now)),
                ("title", models.TextField()),
                *((name, models.TextField(default="")) for name in _TEXTS_OF_A_CHALLENGE),
                ("rival_commands", models.JSONField(default=list)),
                ("games", models.IntegerField(default=0)),
                ("played", models.IntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("result", models.JSONField(null=True)),
            ],
        ),
        migrations.AddField("account", "suspensions", models.IntegerField(default=0)),
        *(migrations.AddField(model, "entrant_name", models.TextField(default="")) for model in _OWNERS),
        migrations.RunPython(name_entrants),
        migrations.RunPython(keep_practice_games),
        migrations.RunPython(tell_of_waiting_acts),
        *(migrations.RemoveField(model, "entrant") for model in _OWNERS),
        *(migrations.RenameField(model, "entrant_name", "entrant") for model in _OWNERS),
        migrations.DeleteModel("Submission"),
        migrations.DeleteModel("JuryRequest"),
        migrations.DeleteModel("Entrant"),
    ]
