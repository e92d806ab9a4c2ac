from datetime import timedelta

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone


def extend_guest_expiry(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Format 1 did not record use, so every guest that it stored is treated as having played today."""
    guests = apps.get_model("accounts", "User").objects.using(schema_editor.connection.alias)
    guests.exclude(guest_until=None).update(guest_until=timezone.now() + timedelta(days=367))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [migrations.RunPython(extend_guest_expiry, migrations.RunPython.noop)]
