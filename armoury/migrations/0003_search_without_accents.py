from itertools import batched
from typing import Any

from django.db import migrations

from armoury.statlines.values import fold_search_text


def remove_search_accents(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("armoury", "Item")._base_manager.using(schema_editor.connection.alias)
    for ids in batched(list(items.order_by().values_list("pk", flat=True)), 500, strict=False):
        for pk, search in list(items.filter(pk__in=ids).values_list("pk", "search")):
            if (folded := fold_search_text(search)) != search:
                items.filter(pk=pk).update(search=folded)


class Migration(migrations.Migration):
    dependencies = [("armoury", "0002_staging")]

    operations = [
        migrations.RemoveField("upload", "hidden_parts"),
        migrations.RunPython(remove_search_accents, migrations.RunPython.noop),
    ]
