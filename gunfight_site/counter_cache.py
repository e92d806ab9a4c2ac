"""The cache in which all workers count rate limits on PostgreSQL."""

from typing import Any

from django.core.cache.backends.db import DatabaseCache
from django.db import connection, transaction


class AtomicDatabaseCache(DatabaseCache):
    """Django's `incr` reads and then writes, and so loses concurrent increments. This locks the row first."""

    def __init__(self, table: str, params: dict[str, Any]) -> None:
        super().__init__(table, params)
        self._lock_query = f"SELECT 1 FROM {connection.ops.quote_name(table)} WHERE cache_key = %s FOR UPDATE"

    def incr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(self._lock_query, [self.make_and_validate_key(key, version)])
            return super().incr(key, delta, version)
