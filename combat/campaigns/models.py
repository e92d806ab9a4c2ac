"""Campaigns, their seats and armoury links, and per-request bookkeeping."""

import secrets
from functools import cached_property
from typing import Any, Self

import msgspec
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q
from django.db.models.signals import m2m_changed
from django.dispatch import receiver
from django.urls import reverse

from armoury.models import Armoury
from combat.rules.registry import SYSTEMS
from combat.rules.state import HouseRules
from combat.rules.system import RuleSystem

MAX_NAME_LENGTH = 60
MAX_NOTES_LENGTH = 20_000


def generate_token() -> str:
    return secrets.token_urlsafe(16)


def get_system_choices() -> dict[str, str]:
    return {key: system.name for key, system in SYSTEMS.items()}


class CampaignQuerySet(models.QuerySet["Campaign"]):
    def not_deleted(self) -> Self:
        return self.filter(deleted_at=None)

    def run_by(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """Filter to the campaigns of which `user` is the owner or a co-GM, including deleted ones."""
        if user.pk is None:
            return self.none()
        co_gm_campaign_ids = Campaign.co_gms.through.objects.filter(user=user.pk).values("campaign")
        return self.filter(Q(owner=user.pk) | Q(pk__in=co_gm_campaign_ids))


class PublishedCampaignManager(models.Manager["Campaign"]):
    def get_queryset(self) -> models.QuerySet[Campaign]:
        return super().get_queryset().filter(import_heartbeat_at=None)


class Campaign(models.Model):
    class PlayerAccess(models.TextChoices):
        VIEW = "view", "Only view"
        ACT = "act", "Take their own turns"
        EDIT = "edit", "Take their own turns and edit their sheets"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="campaigns")
    co_gms = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="helped_campaigns", blank=True)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    system_key = models.CharField("rule system", max_length=20, choices=get_system_choices)
    armouries = models.ManyToManyField(
        Armoury, through="CampaignArmoury", related_name="campaigns", blank=True
    )
    house_rules_data = models.JSONField("house rules", default=dict, blank=True)
    notes = models.TextField("GM's notes", max_length=MAX_NOTES_LENGTH, blank=True)

    player_access = models.CharField(
        "players may", max_length=4, choices=PlayerAccess, default=PlayerAccess.ACT
    )
    players_type_dice = models.BooleanField("players may type in real dice", default=True)
    players_see_best_option = models.BooleanField("players may ask for their best option", default=True)

    join_token = models.CharField(max_length=32, default=generate_token, unique=True, editable=False)
    screen_token = models.CharField(max_length=32, default=generate_token, unique=True, editable=False)
    co_gm_token = models.CharField(max_length=32, default=generate_token, unique=True, editable=False)

    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, blank=True)
    # Not null until an import completes. See `combat.campaign_files.staging`.
    import_heartbeat_at = models.DateTimeField(null=True, editable=False)

    objects = PublishedCampaignManager.from_queryset(CampaignQuerySet)()
    all_objects = CampaignQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaigns:detail", args=[self.pk])

    @property
    def system(self) -> RuleSystem:
        return SYSTEMS[self.system_key]

    @cached_property
    def house_rules(self) -> HouseRules:
        return msgspec.convert(self.house_rules_data, self.system.house_rules_type)


class CampaignArmoury(models.Model):
    """An armoury in use. Of several items with one uid, that of the highest `precedence` is issued."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="armoury_links")
    armoury = models.ForeignKey(Armoury, models.CASCADE, related_name="campaign_links")
    precedence = models.PositiveIntegerField(default=0)  # from 1; `assign_precedence` replaces the 0

    class Meta:
        db_table = "campaigns_campaign_armouries"
        default_permissions = ()
        unique_together = [("campaign", "armoury")]

    def __str__(self) -> str:
        return f"{self.armoury} in {self.campaign}"


@receiver(m2m_changed, sender=CampaignArmoury)
def assign_precedence(
    instance: models.Model, action: str, reverse: bool, pk_set: set[int], **kwargs: Any
) -> None:
    """Rank each added armoury below those created after it, which include its copies.

    The armouries already in use keep their stored order.
    """
    if action != "post_add":
        return
    for campaign_id in pk_set if reverse else [instance.pk]:
        links = list(CampaignArmoury.objects.filter(campaign=campaign_id).order_by("precedence"))
        ranked = [link for link in links if link.precedence]
        for added in [link for link in links if not link.precedence]:
            newer = (index for index, link in enumerate(ranked) if link.armoury_id > added.armoury_id)
            ranked.insert(next(newer, len(ranked)), added)
        for precedence, link in enumerate(ranked, start=1):
            link.precedence = precedence
        CampaignArmoury.objects.bulk_update(ranked, ["precedence"])


class Seat(models.Model):
    """A player's membership of a campaign. Players have no account; their session stores `token`."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="seats")
    token = models.CharField(max_length=32, default=generate_token, unique=True, editable=False)
    connected_until = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Seat {self.pk}"


class RequestProgress(models.Model):
    """The completed fraction of a long request. See `combat.web.progress`."""

    key = models.CharField(max_length=64, unique=True)
    fraction = models.FloatField()
    is_finished = models.BooleanField(default=False)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.fraction:.0%}"
