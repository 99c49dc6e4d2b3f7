"""Entrants and uploads have moved to the results, whose migration to format 3 has copied them by now."""

import logging
from typing import Any

import django.utils.timezone
from django.db import migrations, models

_OWNERS = ("account", "link", "token")

log = logging.getLogger("arena.server")


def name_entrants(apps: Any, schema_editor: Any) -> None:
    for entrant in apps.get_model("server", "Entrant").objects.all():
        for model in _OWNERS:
            apps.get_model("server", model).objects.filter(entrant=entrant).update(entrant_name=entrant.name)


def keep_practice_games(apps: Any, schema_editor: Any) -> None:
    kept = ("id", "status", "received", "folder", "title", "detail", "report")
    for each in apps.get_model("server", "Submission").objects.filter(kind="practice"):
        values = {field: getattr(each, field) for field in kept}
        apps.get_model("server", "Practice").objects.create(entrant=each.entrant.name, **values)


def tell_of_waiting_acts(apps: Any, schema_editor: Any) -> None:
    for each in apps.get_model("server", "JuryRequest").objects.filter(outcome=""):
        act = " ".join(filter(None, [each.action, each.bot, each.tournament, each.games, each.reason]))
        log.warning("This act of the jury was still waiting at the upgrade. Make it again: %s", act)


class Migration(migrations.Migration):
    dependencies = [("server", "0001_accounts_and_queue")]

    operations = [
        migrations.CreateModel(
            name="Practice",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entrant", models.TextField(db_index=True)),
                ("status", models.TextField(db_index=True, default="queued")),
                ("received", models.DateTimeField(default=django.utils.timezone.now)),
                ("folder", models.TextField()),
                ("title", models.TextField()),
                ("detail", models.TextField(default="")),
                ("report", models.TextField(default="")),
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
