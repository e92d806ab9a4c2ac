"""Removal of image files that no row refers to, which a killed upload, import or deletion leaves behind."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from combat.maps.models import IMAGE_DIRECTORY, MapImage

MINIMUM_AGE = timedelta(days=1)  # a file is written before its row is committed


def delete_orphaned_images() -> None:
    try:
        _, file_names = default_storage.listdir(IMAGE_DIRECTORY)
    except FileNotFoundError:
        return
    referenced = {name for names in MapImage.objects.values_list("full", "small") for name in names}
    # Older files belong to another database, as when DATABASE_URL is set on an existing data directory.
    database_created_at = MigrationRecorder.Migration.objects.earliest("applied").applied
    cutoff = timezone.now() - MINIMUM_AGE
    for name in {f"{IMAGE_DIRECTORY}/{file_name}" for file_name in file_names} - referenced:
        with suppress(FileNotFoundError):  # another worker deleted it
            if database_created_at < default_storage.get_modified_time(name) < cutoff:
                default_storage.delete(name)
