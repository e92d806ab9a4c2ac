"""The Curator group, the armoury edit permission, and admin history logging."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

from django.apps import AppConfig
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.http import HttpRequest

from armoury.models import BATCH_SIZE, Armoury, Item

CURATOR_GROUP_NAME = "Curator"


def create_curator_group(app_config: AppConfig, **signal: Any) -> None:
    create_permissions(app_config, verbosity=0)  # the receiver of `django.contrib.auth` may run later
    group, is_new = Group.objects.get_or_create(name=CURATOR_GROUP_NAME)
    if is_new:
        group.permissions.set(Permission.objects.filter(content_type__app_label=app_config.label))


def can_edit_armoury(request: HttpRequest, armoury: Armoury) -> bool:
    if armoury.owner_id:
        return armoury.owner_id == request.user.pk
    return request.user.has_perms(["armoury.change_armoury", "armoury.change_item"])


def log_admin_change(
    request: HttpRequest, instances: Sequence[Armoury | Item], message: str, action: int = CHANGE
) -> None:
    """Write a `LogEntry` for each of `instances` in batches, skipping private armouries."""
    site_instances = [
        instance
        for instance in instances
        if not (instance.armoury if isinstance(instance, Item) else instance).owner_id
    ]
    if request.user.pk:
        for batch in batched(site_instances, BATCH_SIZE, strict=False):
            LogEntry.objects.log_actions(request.user.pk, batch, action, message)
