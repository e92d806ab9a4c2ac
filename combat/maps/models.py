"""A campaign's saved maps and their background images. An encounter stores its own copy of a board."""

import secrets
from functools import partial
from typing import Any

import msgspec
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from combat.campaigns.documents import DocumentField, serialize_struct
from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import MAX_NAME_LENGTH, Campaign
from combat.exceptions import UserError
from combat.rules.board import Board

MAX_MAPS = 50
MAX_IMAGES = 100
UNDO_DEPTH = 20
IMAGE_DIRECTORY = "maps"


def generate_key() -> str:
    return f"p{secrets.token_hex(7)}"  # all digits would come back from a JSON lookup as a number


def generate_file_name(instance: models.Model, filename: str) -> str:
    return f"{IMAGE_DIRECTORY}/{secrets.token_hex(16)}.webp"


class MapImage(models.Model):
    """Referenced by `Board.image_key`. It outlives its saved map while an encounter still uses it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="images")
    key = models.SlugField(max_length=16, default=generate_key, editable=False, db_index=False)
    full = models.FileField(upload_to=generate_file_name)
    small = models.FileField(upload_to=generate_file_name, help_text="For phones.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_picture_per_key")]

    def __str__(self) -> str:
        return self.key


@receiver(post_delete, sender=MapImage)
def delete_files(instance: MapImage, **kwargs: Any) -> None:
    for file in (instance.full, instance.small):
        transaction.on_commit(partial(file.delete, save=False), robust=True)


class BattleMap(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="maps")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    board_data = DocumentField(editable=False)
    undo_stack = DocumentField(default=list, editable=False, help_text="Boards to undo to, the latest last.")

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("maps:edit", args=[self.campaign_id, self.pk])

    @classmethod
    def create(cls, campaign: Campaign, name: str, board: Board) -> BattleMap:
        return cls.objects.create(campaign=campaign, name=name, board_data=serialize_struct(board))

    @property
    def board(self) -> Board:
        return msgspec.convert(self.board_data, Board)

    def save_board(self, board: Board) -> bool:
        """Store `board`. Return False, storing nothing, if the row's board changed since it was loaded."""
        return self._compare_and_set(
            serialize_struct(board), [*self.undo_stack, self.board_data][-UNDO_DEPTH:]
        )

    def undo(self) -> bool:
        """Restore the previous board. Returns as `save_board` does."""
        if not self.undo_stack:
            raise UserError("There is nothing to undo.")
        return self._compare_and_set(self.undo_stack[-1], self.undo_stack[:-1])

    def _compare_and_set(self, board_data: dict[str, Any], undo_stack: list[dict[str, Any]]) -> bool:
        row, expected = BattleMap.objects.filter(pk=self.pk), self.board
        with lock_campaign(self.campaign_id):
            actual = row.values_list("board_data", flat=True).first()
            if actual is None or msgspec.convert(actual, Board) != expected:
                return False
            row.update(board_data=board_data, undo_stack=undo_stack)
        self.board_data, self.undo_stack = board_data, undo_stack
        return True
