from typing import Any

from django.core.management import BaseCommand
from django.utils import timezone

from combat.web.models import IDEMPOTENCY_RETENTION, IdempotencyRecord


class Command(BaseCommand):
    help = "Delete the stored responses of form submissions that are over a day old."

    def handle(self, *args: Any, **options: Any) -> None:
        IdempotencyRecord.objects.filter(created_at__lt=timezone.now() - IDEMPOTENCY_RETENTION).delete()
