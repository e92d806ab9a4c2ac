from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('campaigns', '0004_format_2'),
    ]

    operations = [
        migrations.DeleteModel(
            name='IdempotencyRecord',
        ),
    ]
