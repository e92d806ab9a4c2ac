from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('web', '0002_format_2_documents'),
    ]

    operations = [
        migrations.CreateModel(
            name='IdempotencyRecord',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('encrypted_response', models.BinaryField(default=b'', help_text='Empty until the view has returned.')),
                ('created_at', models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
