from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import armoury.models


def move_upload_content(apps: Any, schema_editor: object) -> None:
    for upload in apps.get_model("armoury", "Upload").objects.all():
        apps.get_model("armoury", "UploadChunk").objects.create(upload=upload, content=upload.content)


class Migration(migrations.Migration):

    dependencies = [
        ('armoury', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Changeset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('is_committed', models.BooleanField(default=False)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='UploadChunk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('content', models.BinaryField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.RemoveConstraint(
            model_name='item',
            name='one_item_per_uid',
        ),
        migrations.RemoveConstraint(
            model_name='item',
            name='one_item_per_name',
        ),
        migrations.AddField(
            model_name='armoury',
            name='hidden_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='armoury',
            name='revision',
            field=models.BigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name='item',
            name='changeset_id',
            field=models.BigIntegerField(db_index=True, default=0, editable=False),
        ),
        migrations.AddField(
            model_name='item',
            name='replaced_id',
            field=models.BigIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='upload',
            name='hidden_parts',
            field=models.JSONField(default=list),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('armoury', 'uid', 'changeset_id'), name='one_item_per_uid'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('armoury', 'kind', 'key', 'changeset_id'), name='one_item_per_name'),
        ),
        migrations.AddField(
            model_name='changeset',
            name='armoury',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='changesets', to='armoury.armoury'),
        ),
        migrations.AddField(
            model_name='uploadchunk',
            name='upload',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='chunks', to='armoury.upload'),
        ),
        migrations.AlterField(
            model_name="armoury",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                help_text="Leave empty for a site armoury, which every GM can use.",
                null=True,
                on_delete=armoury.models.hide_on_owner_delete,
                related_name="armouries",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.RunPython(move_upload_content),
        migrations.RemoveField(
            model_name='upload',
            name='content',
        ),
    ]
