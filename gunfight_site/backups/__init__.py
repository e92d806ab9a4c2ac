"""A backup is one zip file: the database, the uploads and the generated secret key."""

from gunfight_site.backups.archive import create_backup, delete_work_files, get_work_directory
from gunfight_site.backups.restoring import recover_interrupted_restore, restore_backup

__all__ = [
    "create_backup",
    "delete_work_files",
    "get_work_directory",
    "recover_interrupted_restore",
    "restore_backup",
]
