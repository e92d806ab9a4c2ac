from typing import Any

from django.db import migrations, models


def store_precedence(apps: Any, schema_editor: Any) -> None:
    """Until now the armoury with the greater id took precedence."""
    links = apps.get_model("campaigns", "CampaignArmoury").objects.using(schema_editor.connection.alias)
    links.update(precedence=models.F("armoury"))


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0002_request_progress")]

    operations = [
        # The table exists already, as that of the implicit through model.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="CampaignArmoury",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "campaign",
                            models.ForeignKey(
                                "campaigns.campaign", models.CASCADE, related_name="armoury_links"
                            ),
                        ),
                        (
                            "armoury",
                            models.ForeignKey(
                                "armoury.armoury", models.CASCADE, related_name="campaign_links"
                            ),
                        ),
                    ],
                    options={
                        "db_table": "campaigns_campaign_armouries",
                        "default_permissions": (),
                        "unique_together": {("campaign", "armoury")},
                    },
                ),
                migrations.AlterField(
                    "campaign",
                    "armouries",
                    models.ManyToManyField(
                        "armoury.armoury",
                        blank=True,
                        related_name="campaigns",
                        through="campaigns.CampaignArmoury",
                    ),
                ),
            ]
        ),
        migrations.AddField("campaignarmoury", "precedence", models.PositiveIntegerField(default=0)),
        migrations.AddField(
            "campaign", "import_heartbeat_at", models.DateTimeField(editable=False, null=True)
        ),
        migrations.RunPython(store_precedence, migrations.RunPython.noop),
    ]
