from django.db import migrations, models

from combat.campaigns.documents import DocumentField


class Migration(migrations.Migration):
    dependencies = [("maps", "0001_initial")]

    operations = [
        migrations.RemoveField("battlemap", "format"),
        migrations.RenameField("battlemap", "earlier", "undo_stack"),
        migrations.RenameModel("Picture", "MapImage"),
        migrations.AlterField("battlemap", "board_data", DocumentField(editable=False)),
        migrations.AlterField(
            "battlemap",
            "undo_stack",
            DocumentField(default=list, editable=False, help_text="Boards to undo to, the latest last."),
        ),
        migrations.AlterField(
            "mapimage", "campaign", models.ForeignKey("campaigns.campaign", models.CASCADE, related_name="images")
        ),
    ]
