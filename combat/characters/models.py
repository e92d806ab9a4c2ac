"""Characters, scenery, and the templates from which enemies are spawned."""

import secrets
from typing import Self

import msgspec
from django.db import models
from django.urls import reverse

from combat.campaigns.documents import DocumentField, serialize_struct
from combat.campaigns.models import MAX_NAME_LENGTH, Campaign, Seat
from combat.rules.sheet import Sheet


def generate_key() -> str:
    return secrets.token_hex(5)


class CharacterQuerySet(models.QuerySet["Character"]):
    def not_deleted(self) -> Self:
        return self.filter(deleted_at=None)

    def in_play(self) -> Self:
        return self.not_deleted().filter(archived=False)

    def matching_name(self, query: str) -> Self:
        return self.filter(name__icontains=query.replace("\0", "").strip()[:MAX_NAME_LENGTH])

    def party(self) -> Self:
        return self.in_play().filter(role=Character.Role.PLAYER, is_template=False)


class Character(models.Model):
    """Change a saved name or sheet through `encounters.writer`, which logs it in a running encounter."""

    class Role(models.TextChoices):
        PLAYER = "player", "Player character"
        NPC = "npc", "GM's character"
        SCENERY = "scenery", "Scenery"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="characters")
    # States, logs and pages use this, because gaps in primary keys would reveal hidden enemies.
    key = models.CharField(max_length=16, default=generate_key, editable=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    role = models.CharField(max_length=10, choices=Role, default=Role.PLAYER)
    is_template = models.BooleanField(default=False)
    is_spawned = models.BooleanField(default=False, help_text="Copied from a template for one encounter.")
    archived = models.BooleanField(default=False)
    seat = models.ForeignKey(Seat, models.SET_NULL, null=True, blank=True, related_name="characters")
    sheet_data = DocumentField(default=dict, editable=False)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = CharacterQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_character_per_key")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("sheets:detail", args=[self.campaign_id, self.key])

    @classmethod
    def from_sheet(cls, campaign: Campaign, name: str, sheet: Sheet, **fields: object) -> Self:
        """Return an unsaved character."""
        return cls(campaign=campaign, name=name, sheet_data=serialize_struct(sheet), **fields)

    @property
    def kind(self) -> str:
        return "template" if self.is_template else self.role

    @property
    def sheet(self) -> Sheet:
        sheet: Sheet = msgspec.convert(self.sheet_data, self.campaign.system.sheet_type)
        return sheet

    def copy(self, name: str, **fields: object) -> Self:
        """Return an unsaved copy with the same role and sheet."""
        return type(self)(
            campaign=self.campaign, name=name, role=self.role, sheet_data=self.sheet_data, **fields
        )
