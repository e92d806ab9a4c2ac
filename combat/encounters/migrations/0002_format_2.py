from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("encounters", "0001_initial")]

    operations = [
        migrations.RemoveField("encounter", "format"),
        migrations.RenameField("encounter", "paused", "pending_rolls"),
        migrations.RenameField("encounter", "redoable", "redo_stack"),
        migrations.RemoveConstraint("entry", "one_entry_per_form"),
        migrations.RemoveField("entry", "format"),
        migrations.RenameField("entry", "ref", "public_id"),
        migrations.RenameField("entry", "key", "idempotency_key"),
        migrations.RenameField("entry", "subject", "target_number"),
        migrations.RenameField("entry", "cast", "participants"),
        migrations.RenameModel("Entry", "LogEntry"),
        migrations.AlterModelOptions("logentry", {"verbose_name_plural": "log entries"}),
        migrations.AddConstraint(
            "logentry",
            models.UniqueConstraint(fields=("encounter", "idempotency_key"), name="one_entry_per_form"),
        ),
    ]
