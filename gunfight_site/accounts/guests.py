"""Guests: passwordless users who own a demo until they sign up, sign in or expire."""

import secrets

from django.contrib.auth import login
from django.db import IntegrityError, transaction
from django.db.models import ManyToOneRel
from django.http import HttpRequest
from django.utils import timezone

from combat.encounters.deletion import delete_in_batches, purge_campaign
from gunfight_site.accounts.models import UNUSED_GUEST_LIFETIME, User


def get_current_guest(request: HttpRequest) -> User | None:
    """Return a new instance of `request.user` if it is a guest, so that a form can modify it."""
    return User.objects.filter(pk=request.user.pk or 0, guest_until__isnull=False).first()


def get_or_create_user(request: HttpRequest) -> User:
    """Return the authenticated user, or create a guest and log it in."""
    if isinstance(request.user, User):
        return request.user
    expiry = timezone.now() + UNUSED_GUEST_LIFETIME
    guest = User.objects.create_user(f"guest-{secrets.token_hex(8)}", guest_until=expiry)
    login(request, guest)
    return guest


def transfer_guest_data(guest: User, new_owner: User) -> None:
    """Reassign every row that references `guest` to `new_owner`, one per transaction, then delete `guest`.

    After an interruption, each row belongs to one of the two, and signing in again moves the rest.
    """
    _reassign_rows(guest, new_owner)
    with transaction.atomic():
        _reassign_rows(guest, new_owner)  # any that another request created meanwhile
        guest.delete()


def _reassign_rows(guest: User, new_owner: User) -> None:
    # Hidden relations include the rows behind many-to-many fields.
    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            manager, field_name = relation.field.model._base_manager, relation.field.name
            for pk in list(manager.filter(**{field_name: guest}).values_list("pk", flat=True)):
                try:
                    with transaction.atomic():
                        manager.filter(pk=pk).update(**{field_name: new_owner})
                except IntegrityError:
                    continue  # A duplicate, as when both users are co-GMs of one campaign.


def purge_expired_guests() -> None:
    expired = User.objects.filter(guest_until__lt=timezone.now())
    for guest in list(expired):
        # An inactive guest cannot be renewed or sign up, so the purge always completes.
        if expired.filter(pk=guest.pk).update(is_active=False):
            for campaign_id in list(guest.campaigns.values_list("pk", flat=True)):
                purge_campaign(campaign_id)
            delete_in_batches(User.objects.filter(pk=guest.pk))
