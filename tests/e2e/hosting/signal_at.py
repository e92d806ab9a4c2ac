"""`signal_at.py SIGNAL PATTERN COUNT COMMAND...` runs a management command and signals it at an exact point.

The point is just before the COUNT-th operation whose description matches PATTERN. A description is an
audit event and its first argument, such as "os.rename /data/file", or "sql" and the statement.
"""

import os
import re
import signal
import sys

from django.db.backends.signals import connection_created

from gunfight_site.cli import main

signal_name, pattern, count = sys.argv[1:4]
del sys.argv[1:4]
match_operation = re.compile(pattern).search
remaining_count = int(count)


def count_operation(event, args):
    global remaining_count
    if args and isinstance(args[0], str | os.PathLike) and match_operation(f"{event} {args[0]}"):
        remaining_count -= 1
        if remaining_count == 0:
            os.kill(os.getpid(), signal.Signals[signal_name])


def count_statement(execute, sql, *args):
    count_operation("sql", [sql])
    return execute(sql, *args)


def wrap_connection(connection, **kwargs):
    connection.execute_wrappers.append(count_statement)


connection_created.connect(wrap_connection)
sys.addaudithook(count_operation)
main()
