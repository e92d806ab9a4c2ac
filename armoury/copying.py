"""Copy armouries and items, generating unique names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count

from django.db import transaction
from msgspec.structs import replace

from armoury import staging
from armoury.models import BATCH_SIZE, Armoury, Item
from armoury.statlines.values import MAX_NAME_LENGTH, fold_text


def _find_unused_name(name: str, used_names: set[str]) -> str:
    stem = name[: MAX_NAME_LENGTH - len(" (copy 10000)")].rstrip()
    candidates = chain([name, f"{stem} (copy)"], (f"{stem} (copy {number})" for number in count(2)))
    return next(candidate for candidate in candidates if fold_text(candidate) not in used_names)


@contextmanager
def stage_copy(
    source: Armoury, owner_id: int | None, on_progress: staging.ProgressCallback | None = None
) -> Iterator[Armoury]:
    """Yield a hidden copy of `source`, which is deleted on exit unless `publish_copy` has been committed.

    Items keep their uid, so a sheet made from the source can be refreshed from the copy.
    """
    # One query, so that an import into `source` is copied atomically.
    rows = list(source.items.order_by("pk").values("uid", "kind", "retired", *Item.PROFILE_FIELDS))
    with staging.stage_armoury(Armoury(name=source.name, system=source.system, owner_id=owner_id)) as copy:
        on_batch = staging.track_progress(len(rows), on_progress)
        staging.insert_items((Item(armoury=copy, **row) for row in rows), on_batch)
        yield copy


@transaction.atomic
def publish_copy(copy: Armoury) -> None:
    """Publish `copy`. Its name is generated here, so that concurrent copies get different names."""
    names = Armoury.objects.filter(owner=copy.owner_id).values_list("name", flat=True)
    copy.name = _find_unused_name(copy.name, {fold_text(name) for name in (copy.name, *names)})
    staging.publish_armoury(copy)
    copy.save()


def copy_armoury(source: Armoury, owner_id: int | None) -> Armoury:
    with stage_copy(source, owner_id) as copy:
        publish_copy(copy)
    return copy


def copy_items(items: Iterable[Item], target: Armoury | None = None) -> list[Item]:
    """Copy `items` into `target`, or into their own armouries if it is None. Atomic per armoury."""
    originals: dict[Armoury, list[Item]] = defaultdict(list)
    for item in items:
        originals[target or item.armoury].append(item)
    return [copy for armoury, group in originals.items() for copy in _copy_items_into(armoury, group)]


def _copy_items_into(armoury: Armoury, items: list[Item]) -> list[Item]:
    armoury.refresh_from_db(fields=["revision"])
    used_names = set(armoury.items.order_by().values_list("key", flat=True))
    copies = []
    for item in items:
        profile = replace(item.profile, name=_find_unused_name(item.name, used_names))
        copies.append(Item.from_profile(armoury, item.kind, profile))
        used_names.add(fold_text(profile.name))
    if len(copies) <= BATCH_SIZE:
        with transaction.atomic():
            Armoury.objects.filter(pk=armoury.pk).increment_revision()
            return Item.objects.bulk_create(copies)
    staging.write_items(armoury, copies)
    return copies
