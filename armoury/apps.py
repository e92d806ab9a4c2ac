from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ArmouryConfig(AppConfig):
    name = "armoury"
    verbose_name = "Armouries"

    def ready(self) -> None:
        from armoury.permissions import create_curator_group

        post_migrate.connect(create_curator_group, sender=self)
