"""Earlier releases kept all that a provider of sign-in said of a person."""

from typing import Any

from django.db import migrations


def forget_profiles(apps: Any, schema_editor: Any) -> None:
    apps.get_model("account", "EmailAddress").objects.all().delete()
    if apps.get_model("socialaccount", "SocialAccount").objects.update(extra_data={}):
        # Until the file is written anew, its free space holds the old values.
        schema_editor.execute("VACUUM")
        schema_editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction, and each step can be repeated

    dependencies = (
        ("server", "0003_drafts"),
        ("account", "0001_initial"),
        ("socialaccount", "0001_initial"),
    )

    operations = (migrations.RunPython(forget_profiles),)
