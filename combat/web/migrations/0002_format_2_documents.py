from itertools import batched

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from combat.campaign_files.format_1 import COLUMN_UPGRADES

BATCH_SIZE = 50


def upgrade_documents(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for model_label, upgrades in COLUMN_UPGRADES.items():
        rows = apps.get_model(model_label)._base_manager.using(schema_editor.connection.alias)
        for ids in batched(list(rows.values_list("pk", flat=True)), BATCH_SIZE, strict=False):
            for pk, *documents in rows.filter(pk__in=ids).values_list("pk", *upgrades):
                pairs = zip(upgrades.items(), documents, strict=True)
                rows.filter(pk=pk).update(**{name: upgrade(document) for (name, upgrade), document in pairs})


class Migration(migrations.Migration):
    """Belongs to this app because it changes the rows of every app below it."""

    dependencies = [
        ("armoury", "0002_staging"),
        ("campaigns", "0004_format_2"),
        ("characters", "0002_format_2"),
        ("encounters", "0002_format_2"),
        ("jobs", "0002_format_2"),
        ("maps", "0002_format_2"),
        ("web", "0001_initial"),
    ]

    operations = [migrations.RunPython(upgrade_documents)]
