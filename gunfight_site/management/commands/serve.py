import errno
import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from gunfight_site import (
    backups,
    network,
    periodic_tasks,
    process_locks,
    server,
    static_files,
    temporary_files,
)
from gunfight_site.accounts import first_admin


class Command(BaseCommand):
    help = "Set up whatever is missing, then serve Gunfight."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: 8000)")
        parser.add_argument("--lan", action="store_true", help="let phones on this network connect")
        parser.add_argument("--workers", type=int, default=1, help="processes to run (needs PostgreSQL)")

    def handle(self, *args: Any, port: int, lan: bool, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError(f"--workers must be at least 1, not {workers}.")
        if workers > 1 and connection.vendor == "sqlite":
            raise CommandError("Several workers need PostgreSQL: set DATABASE_URL, or leave out --workers.")
        if not 0 <= port <= 65535:
            raise CommandError(f"--port must be between 0 and 65535, not {port}.")
        process_locks.acquire_server_lock()
        with self.open_listener(port, lan) as listener:
            port = listener.getsockname()[1]
            if lan:
                # Workers load their own settings from the environment.
                settings.LAN_PORT, os.environ["GUNFIGHT_LAN_PORT"] = port, str(port)
            with process_locks.hold_setup_lock():
                temporary_files.delete_stale_files()  # First, because the disk may be full of them.
                process_locks.record_server_address(f"http://127.0.0.1:{port}/")
                self.prepare_data()
            self.print_startup_message(port, lan)
            connection.close()
            periodic_tasks.start_thread()
            server.run_server(listener, workers)

    def open_listener(self, port: int, lan: bool) -> socket.socket:
        try:
            return server.create_listener("0.0.0.0" if lan else "127.0.0.1", port)
        except OSError as error:
            reason = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error})"
            raise CommandError(f"Port {port} {reason}. Choose another with --port.") from error

    def prepare_data(self) -> None:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if executor.loader.applied_migrations and connection.vendor == "sqlite":
                self.stdout.write(f"Backed up to {backups.create_backup(label='before-upgrade')}")
            self.stdout.write("Preparing the database...")
            call_command("migrate", interactive=False, verbosity=0)
        call_command("createcachetable", verbosity=0)
        static_files.collect_if_changed()
        with transaction.atomic():
            call_command("load_starter_armouries", verbosity=0)

    def print_startup_message(self, port: int, lan: bool) -> None:
        address = f"http://127.0.0.1:{port}"
        lines = [f"Gunfight is running at {address}/"]
        if settings.PUBLIC_URL:
            lines.append(f"Public address: {settings.PUBLIC_URL}/")
        elif not lan:
            lines.append("Only this computer can connect. Start with --lan to let phones in.")
        elif settings.LAN_URL:
            lines.append(f"Phones on this network: {settings.LAN_URL}/")
        elif addresses := network.list_local_addresses():
            lines.append(f"Phones on this network: http://{addresses[0]}:{port}/")
        else:
            lines.append("This computer is on no network, so phones cannot connect.")
        lines.append(f"Data is kept in {settings.DATA_DIR}")
        if first_admin.is_admin_missing():
            setup_url = (settings.PUBLIC_URL or address) + first_admin.get_setup_path()
            lines.append(f"Create the admin account (this link works once): {setup_url}")
        self.stdout.write("\n".join([*lines, "Press Ctrl-C to stop."]))
        self.stdout.flush()
