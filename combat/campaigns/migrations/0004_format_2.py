from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0003_armoury_precedence")]

    operations = [
        migrations.RemoveField("campaign", "format"),
        migrations.RenameField("campaign", "house_rules", "house_rules_data"),
        migrations.RenameModel("Receipt", "IdempotencyRecord"),
        migrations.AlterField("campaign", "house_rules_data", models.JSONField("house rules", blank=True, default=dict)),
    ]
