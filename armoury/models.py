"""Armoury, item and upload models. Sheets copy profiles, so they have no foreign key to `Item`."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import batched
from typing import Any, Self, cast

import msgspec
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db import models, transaction
from django.db.models import F, Func, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Lower
from django.utils import timezone

from armoury import statlines
from armoury.spreadsheets.rows import Document
from armoury.statlines import Column, Kind, Layout, Profile
from armoury.statlines.values import MAX_NAME_LENGTH, fold_search_text, fold_text

BATCH_SIZE = 100  # items per transaction: SQLite has one write lock for every campaign
STAGING_TIMEOUT = timedelta(hours=6)  # older unpublished rows belong to a process that was killed
KINDS: dict[Kind, str] = {"weapon": "Weapon", "armour": "Armour", "ammunition": "Ammunition", "gear": "Gear"}
KIND_PLURALS: dict[Kind, str] = {**KINDS, "weapon": "Weapons"}


def get_system_choices() -> dict[str, str]:
    return {key: system.name for key, system in statlines.SYSTEMS.items()}


def generate_uid() -> str:
    return secrets.token_hex(8)


def format_facet_token(field: str, value: str) -> str:
    return f"{field}\t{value}\n"


def hide_on_owner_delete(collector: Any, field: Any, armouries: Any, using: str) -> None:
    """An `on_delete` handler. `CASCADE` would delete every item in the owner's one transaction."""
    expired_at = timezone.now() - STAGING_TIMEOUT  # so that the next purge deletes the rows
    collector.add_field_update(Armoury._meta.get_field("hidden_at"), expired_at, armouries)
    collector.add_field_update(field, None, armouries)


class ArmouryQuerySet(models.QuerySet["Armoury"]):
    def visible_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """Filter to site armouries and those that `user` owns."""
        return self.filter(Q(owner=None) | Q(owner=user.pk))

    def increment_revision(self) -> None:
        self.update(revision=F("revision") + 1)


class PublishedArmouryManager(models.Manager["Armoury"]):
    def get_queryset(self) -> models.QuerySet[Armoury]:
        return super().get_queryset().filter(hidden_at=None)


class Armoury(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    system = models.CharField("rule system", max_length=20, choices=get_system_choices)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        hide_on_owner_delete,
        null=True,
        blank=True,
        related_name="armouries",
        help_text="Leave empty for a site armoury, which every GM can use.",
    )
    starter = models.BooleanField("starter content", default=False, editable=False)
    # Set while the armoury is being created or deleted in batches. See `armoury.staging`.
    hidden_at = models.DateTimeField(null=True, editable=False)
    # Incremented by every write to its items, so that a changeset detects a concurrent edit.
    revision = models.BigIntegerField(default=0, editable=False)

    objects = PublishedArmouryManager.from_queryset(ArmouryQuerySet)()
    all_objects = ArmouryQuerySet.as_manager()

    class Meta:
        ordering = [Lower("name"), "system"]
        verbose_name_plural = "armouries"

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            # A stale instance must not write back `revision` or `hidden_at`.
            options.setdefault("update_fields", ["name", "system", "owner", "starter"])
        super().save(**options)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        """Hide the armoury now, and delete its rows in batches after the current transaction commits."""
        count = Armoury.all_objects.filter(pk=self.pk).update(hidden_at=timezone.now())
        transaction.on_commit(partial(self._delete_rows, self.pk))
        return count, {self._meta.label: count}

    @staticmethod
    def _delete_rows(armoury_id: int) -> None:
        delete_in_batches(Item.all_objects.filter(armoury=armoury_id).order_by())
        delete_uploads(Upload.objects.filter(armoury=armoury_id))
        Armoury.all_objects.filter(pk=armoury_id).delete()


def delete_in_batches(rows: models.QuerySet[Any], batch_size: int = BATCH_SIZE) -> None:
    for ids in batched(list(rows.values_list("pk", flat=True)), batch_size, strict=False):
        rows.model._base_manager.filter(pk__in=ids).delete()


class Changeset(models.Model):
    """Item rows that become visible together, when `is_committed` is set. See `armoury.staging`."""

    armoury = models.ForeignKey(Armoury, models.CASCADE, related_name="changesets")
    created_at = models.DateTimeField(auto_now_add=True)
    is_committed = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Changeset {self.pk}"


@contextmanager
def _increment_revisions(armoury_ids: list[int]) -> Iterator[None]:
    """Wrap a write to items. Every writer locks items before armouries, so they cannot deadlock."""
    with transaction.atomic():
        yield
        Armoury.all_objects.filter(pk__in=armoury_ids).increment_revision()


@transaction.atomic
def merge_staged_items(item_ids: Sequence[int]) -> None:
    """Give committed rows the ids of the rows that they replace."""
    staged = Item.all_objects.filter(pk__in=item_ids).exclude(changeset_id=0).order_by("pk")
    replaced_ids = []
    keys = defaultdict(list)
    rows = staged.select_for_update().values_list("armoury", "kind", "key", "replaced_id")
    for armoury_id, kind, key, replaced_id in rows:
        keys[armoury_id, kind].append(key)
        if replaced_id:
            replaced_ids.append(replaced_id)
    Item.all_objects.filter(pk__in=replaced_ids).delete()
    for (armoury_id, kind), group in keys.items():
        # An item of the same name, validated just before the commit and saved just after it.
        Item.all_objects.filter(armoury=armoury_id, kind=kind, key__in=group, changeset_id=0).delete()
    staged.update(id=Coalesce("replaced_id", "id"), replaced_id=None, changeset_id=0)


class ItemQuerySet(models.QuerySet["Item"]):
    def update(self, **values: Any) -> int:
        with _increment_revisions(self._list_armoury_ids()):
            return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        with _increment_revisions(self._list_armoury_ids()):
            Item.all_objects.filter(pk__in=self.values("replaced_id")).delete()
            return super().delete()

    def _list_armoury_ids(self) -> list[int]:
        return list(self.order_by().values_list("armoury", flat=True).distinct())

    def in_use(self) -> Self:
        return self.filter(retired=False)

    def count_per_armoury(self) -> Subquery:
        """An annotation for armouries. `Count("items")` would include unpublished rows."""
        items = self.filter(armoury=OuterRef("pk")).order_by()
        return Subquery(items.values(count=Func("pk", function="COUNT")), models.IntegerField())

    def matching(self, search_text: str) -> Self:
        return self.filter(*(Q(search__contains=word) for word in fold_search_text(search_text).split()[:10]))


class PublishedItemManager(models.Manager["Item"]):
    def get_queryset(self) -> models.QuerySet[Item]:
        """Exclude the items of hidden armouries, uncommitted rows, and rows that a committed row replaces."""
        committed = Item.all_objects.filter(changeset_id__in=Changeset.objects.filter(is_committed=True))
        return (
            super()
            .get_queryset()
            .filter(armoury__hidden_at=None)
            .exclude(changeset_id__in=Changeset.objects.filter(is_committed=False))
            .exclude(pk__in=committed.filter(replaced_id__isnull=False).values("replaced_id"))
        )


class Item(models.Model):
    armoury = models.ForeignKey(Armoury, models.CASCADE, related_name="items")
    # Stable across edits, imports and armoury copies. Sheets store it as `source_uid`.
    uid = models.CharField(max_length=32, default=generate_uid, editable=False)
    kind = models.CharField(max_length=20, choices=KINDS)
    data = models.JSONField(editable=False)
    retired = models.BooleanField(
        default=False, help_text="A retired item cannot be issued. Characters who have one keep it."
    )

    # Written with `data` by the `profile` setter, so that lists are searched and sorted in the database.
    name = models.CharField(max_length=MAX_NAME_LENGTH, editable=False)
    key = models.TextField(editable=False)
    summary = models.TextField("statline", editable=False)
    search = models.TextField(editable=False)
    facets = models.TextField(editable=False)
    ranks = models.JSONField(editable=False)
    PROFILE_FIELDS = ("data", "name", "key", "summary", "search", "facets", "ranks")

    # 0 once merged. Not a nullable foreign key, because NULL would disable the unique constraints.
    changeset_id = models.BigIntegerField(default=0, db_index=True, editable=False)
    replaced_id = models.BigIntegerField(null=True, editable=False)

    objects = PublishedItemManager.from_queryset(ItemQuerySet)()
    all_objects = models.Manager["Item"]()

    class Meta:
        ordering = ["key"]
        constraints = [
            models.UniqueConstraint(fields=["armoury", "uid", "changeset_id"], name="one_item_per_uid"),
            models.UniqueConstraint(
                fields=["armoury", "kind", "key", "changeset_id"], name="one_item_per_name"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        with _increment_revisions([self.armoury_id]):
            self._merge_if_staged()
            super().save(**options)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        with _increment_revisions([self.armoury_id]):
            self._merge_if_staged()
            return super().delete(*args, **kwargs)

    def _merge_if_staged(self) -> None:
        if self.changeset_id:
            merge_staged_items([self.pk])
            self.pk, self.replaced_id, self.changeset_id = self.replaced_id or self.pk, None, 0

    @classmethod
    def from_profile(cls, armoury: Armoury, kind: str, profile: Profile, **fields: Any) -> Self:
        """Return an unsaved item with `profile` assigned."""
        item = cls(armoury=armoury, kind=kind, **fields)
        item.profile = profile
        return item

    @property
    def layout(self) -> Layout:
        return statlines.get_layout(self.armoury.system, cast(Kind, self.kind))

    @property
    def cells(self) -> dict[str, str]:
        return self.layout.format_cells(self.profile)

    @property
    def statistics(self) -> list[tuple[Column, str]]:
        """The column and display text of each cell except the name and notes."""
        profile = self.profile
        return [(column, column.format_display_text(profile)) for column in self.layout.statistics]

    @property
    def profile(self) -> Profile:
        """Accesses `armoury.system`. For items of many armouries, use `select_related("armoury")`."""
        return msgspec.convert(self.data, self.layout.profile_type)

    @profile.setter
    def profile(self, profile: Profile) -> None:
        layout = self.layout
        self.data = msgspec.to_builtins(profile)
        self.name = profile.name
        self.key = fold_text(profile.name)
        self.summary = layout.format_summary(profile)
        self.search = fold_search_text(f"{profile.name} {self.summary} {profile.notes}")
        self.facets = ""
        self.ranks = {}
        for column in layout.statistics:
            if (value := column.get_value(profile)) is None:
                continue
            self.ranks[column.field] = (
                column.sort_key(value) if column.sort_key else column.formatter(value).casefold()
            )
            if column.facets:
                self.facets += "".join(
                    format_facet_token(column.field, facet) for facet in column.facets(value)
                )


class Upload(models.Model):
    """A parsed spreadsheet, stored between the import preview and its confirmation."""

    armoury = models.ForeignKey(Armoury, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    def load_document(self) -> Document | None:
        """Return None if the upload is being deleted."""
        content = b"".join(self.chunks.order_by("pk").values_list("content", flat=True))
        try:
            return msgspec.msgpack.decode(content, type=Document)
        except msgspec.DecodeError:
            return None

    def save_document(self, document: Document) -> None:
        self.save()
        content = msgspec.msgpack.encode(document)
        for start in range(0, len(content), UploadChunk.MAX_BYTES):
            self.chunks.create(content=content[start : start + UploadChunk.MAX_BYTES])


def delete_uploads(uploads: models.QuerySet[Upload]) -> None:
    upload_ids = list(uploads.values_list("pk", flat=True))
    delete_in_batches(UploadChunk.objects.filter(upload__in=upload_ids).order_by("-pk"), batch_size=1)
    Upload.objects.filter(pk__in=upload_ids).delete()


class UploadChunk(models.Model):
    """A slice of an upload's encoded rows, small enough for one short transaction."""

    MAX_BYTES = 1024 * 1024

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Chunk {self.pk} of upload {self.upload_id}"


class LoadedStarterItem(models.Model):
    """Records a loaded starter item by `uid`, so that a deleted item is not loaded again."""

    system = models.CharField(max_length=20)
    uid = models.CharField(max_length=32, unique=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.uid
