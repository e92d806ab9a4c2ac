from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction


class Command(migrate.Command):
    """Django's `migrate`, in one transaction.

    Django commits a migration before it records it, so a kill in between makes every later run fail.
    """

    def handle(self, *args: Any, **options: Any) -> None:
        # SQLite's schema editor needs foreign keys off, which cannot be changed inside a transaction.
        with connection.constraint_checks_disabled(), transaction.atomic():
            super().handle(*args, **options)

    def migration_progress_callback(self, action: str, *args: Any, **kwargs: Any) -> None:
        if action in ("apply_success", "unapply_success") and connection.vendor == "postgresql":
            # PostgreSQL cannot alter a table that has deferred constraint checks pending.
            connection.check_constraints()
        super().migration_progress_callback(action, *args, **kwargs)
