from django.apps import AppConfig
from django.db.backends.signals import connection_created

from gunfight_site.process_locks import lock_postgres_connection


class SiteConfig(AppConfig):
    name = "gunfight_site"

    def ready(self) -> None:
        connection_created.connect(lock_postgres_connection)
