"""The editor keeps a draft for each account."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("server", "0002_entrants_in_the_results"),)

    operations = (
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "account",
                    models.OneToOneField(
                        "server.account", django.db.models.deletion.CASCADE, primary_key=True, serialize=False
                    ),
                ),
                ("language", models.TextField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField("challenge", "author", models.ForeignKey("server.account", models.SET_NULL, null=True)),
    )
