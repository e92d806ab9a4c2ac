from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.RemoveField("simulation", "format"),
        migrations.RenameField("simulation", "heard_at", "heartbeat_at"),
        migrations.RenameField("simulation", "varied", "varied_enemy_id"),
        migrations.RenameField("simulation", "fights", "total_run_count"),
        migrations.RenameField("simulation", "fights_done", "completed_run_count"),
    ]
