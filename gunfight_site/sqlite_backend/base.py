"""Every write takes `_write_lock` before SQLite's own lock, so the two cannot deadlock.

SQLite's busy handler polls, which lets a writer that commits in a loop starve the others.
"""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

WRITE_STATEMENTS = ("INSERT", "UPDATE", "DELETE")


class FifoLock:
    """A non-reentrant lock that is granted in the order it was requested."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._tickets: deque[object] = deque()  # the first one holds the lock

    def acquire(self, timeout: float) -> bool:
        ticket = object()
        with self._condition:
            self._tickets.append(ticket)
            is_acquired = False
            try:
                is_acquired = self._condition.wait_for(lambda: self._tickets[0] is ticket, timeout)
            finally:
                if not is_acquired:
                    self._tickets.remove(ticket)
                    self._condition.notify_all()
            return is_acquired

    def release(self) -> None:
        with self._condition:
            self._tickets.popleft()
            self._condition.notify_all()


_write_lock = FifoLock()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._holds_write_lock = False
        self.execute_wrappers.append(self._lock_autocommit_write)

    def _start_transaction_under_autocommit(self) -> None:
        self._acquire_write_lock()
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._release_write_lock()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]  # If this raises, Django rolls back.
        self._release_write_lock()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._release_write_lock()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._release_write_lock()

    def _lock_autocommit_write(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        if self._holds_write_lock or not sql.startswith(WRITE_STATEMENTS):
            return execute(sql, *args)
        self._acquire_write_lock()
        try:
            return execute(sql, *args)
        finally:
            self._release_write_lock()

    def _acquire_write_lock(self) -> None:
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        if not _write_lock.acquire(timeout):
            raise OperationalError(f"The SQLite write lock was not released within {timeout} seconds.")
        self._holds_write_lock = True

    def _release_write_lock(self) -> None:
        if self._holds_write_lock:
            self._holds_write_lock = False
            _write_lock.release()
