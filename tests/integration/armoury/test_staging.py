"""Bulk writes are atomic although they use several short transactions."""

from contextlib import closing

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from armoury import copying, import_export, staging
from armoury.models import BATCH_SIZE, STAGING_TIMEOUT, Armoury, Changeset, Item
from tests.support.armoury_import import build_plan, import_content
from tests.support.armoury_samples import build_weapon_csv
from tests.support.server import Server

ITEM_COUNT = 2 * BATCH_SIZE + 50
ORIGINAL = build_weapon_csv(ITEM_COUNT)
UPDATE = build_weapon_csv(ITEM_COUNT + 20).replace("Mark", "MARK").replace("2D6-1", "3D6")


class InterruptedMergeError(Exception):
    pass


@pytest.fixture
def armoury(transactional_db, gm):
    armoury = Armoury(name="Large", system="d100", owner=gm)
    import_content(armoury, ORIGINAL)
    return armoury


def read_visible_items(armoury):
    return list(armoury.items.values_list("key", "uid", "retired", "name", "search"))


def import_update(armoury, on_progress=None):
    import_export.import_rows(armoury, build_plan(UPDATE, armoury=armoury).rows, on_progress)


def interrupt_merge(done_count, total_count):
    if done_count > total_count / 2:
        raise InterruptedMergeError


def test_update_is_atomic_and_preserves_ids(armoury):
    armoury.items.filter(name__contains="Mark 1").update(retired=True)
    identities = set(armoury.items.values_list("pk", "uid", "retired"))
    before, observed = read_visible_items(armoury), []

    def record_visible_items(done_count, total_count):
        assert not connection.in_atomic_block
        observed.append(read_visible_items(armoury))

    import_update(armoury, record_visible_items)
    after = read_visible_items(armoury)
    assert observed == [before] * 3 + [after] * 3
    assert len(after) == Item.all_objects.filter(armoury=armoury).count() == ITEM_COUNT + 20
    assert identities < set(armoury.items.values_list("pk", "uid", "retired"))
    assert not Changeset.objects.exists()


def test_staged_armoury_is_hidden_until_published(armoury, gm_client):
    with copying.stage_copy(armoury, armoury.owner_id) as copy:
        assert not Armoury.objects.filter(pk=copy.pk).exists()
        assert not Item.objects.filter(armoury=copy).exists()
        assert gm_client.get(f"/armouries/{copy.pk}/").status_code == 404
        assert copying.copy_armoury(armoury, armoury.owner_id).name == "Large (copy)"
        copying.publish_copy(copy)
    assert Armoury.objects.get(pk=copy.pk).name == "Large (copy 2)"
    assert read_visible_items(copy) == read_visible_items(armoury)


def test_unpublished_armoury_is_deleted_on_exit(armoury):
    with copying.stage_copy(armoury, None) as copy:
        pass
    assert not Armoury.all_objects.filter(pk=copy.pk).exists()


def test_index_counts_only_published_items(armoury, gm_client):
    sizes = set()
    import_update(
        armoury, lambda *_: sizes.add(gm_client.get("/armouries/").context["own_armouries"][0].item_count)
    )
    assert sizes == {ITEM_COUNT, ITEM_COUNT + 20}


@pytest.mark.parametrize(
    "write",
    [
        lambda armoury: armoury.items.first().save(),
        lambda armoury: armoury.items.first().delete(),
        lambda armoury: armoury.items.update(retired=True),
        lambda armoury: copying.copy_items([armoury.items.first()]),
        lambda armoury: import_content(armoury, "Weapon,Damage\nMark 0 Quay pistol,9D6"),
    ],
    ids=["save", "delete", "retire", "copy", "import"],
)
def test_concurrent_write_is_kept_and_the_import_is_rejected(armoury, write):
    expected = []

    def write_concurrently(done_count, total_count):
        if done_count == total_count / 2:
            write(Armoury.objects.get(pk=armoury.pk))
            expected.extend(read_visible_items(armoury))

    with pytest.raises(staging.ConcurrentChangeError):
        import_update(armoury, write_concurrently)
    assert read_visible_items(armoury) == expected
    assert Item.all_objects.filter(armoury=armoury).count() == len(expected)


def test_edits_before_an_interrupted_merge_is_finished_are_kept(armoury):
    with pytest.raises(InterruptedMergeError):
        import_update(armoury, interrupt_merge)
    edited, deleted, bulk_deleted, *_ = armoury.items.filter(replaced_id__isnull=False)
    edited.retired = True
    edited.save()
    deleted.delete()
    armoury.items.filter(pk=bulk_deleted.pk).delete()
    expected = read_visible_items(armoury)
    call_command("purge_armouries")
    assert read_visible_items(armoury) == expected
    assert Item.all_objects.filter(armoury=armoury).count() == len(expected) == ITEM_COUNT + 18
    assert armoury.items.get(retired=True) == edited


def test_many_items_are_copied_through_a_changeset(armoury):
    copies = copying.copy_items(armoury.items.all())
    assert set(armoury.items.filter(name__endswith="(copy)")) == set(copies)
    assert len(copies) == ITEM_COUNT


def test_deletion_runs_in_batches_outside_the_transaction_of_the_view(armoury, gm_client):
    deleted_counts = []

    def record_delete(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if sql.startswith('DELETE FROM "armoury_item"'):
            assert len(connection.atomic_blocks) <= 1
            deleted_counts.append(context["cursor"].rowcount)
        return result

    with connection.execute_wrapper(record_delete):
        gm_client.post(f"/armouries/{armoury.pk}/delete/", {"csrfmiddlewaretoken": "token"})
    assert (max(deleted_counts), sum(deleted_counts)) == (BATCH_SIZE, ITEM_COUNT)
    assert not Armoury.all_objects.filter(pk=armoury.pk).exists()


def test_repeated_copy_request_leaves_one_copy(armoury, gm_client):
    form_data = {"csrfmiddlewaretoken": "token"}
    assert len({gm_client.post(f"/armouries/{armoury.pk}/copy/", form_data).url for _ in range(2)}) == 1
    assert Armoury.all_objects.filter(owner=armoury.owner).count() == 2


def test_armouries_of_a_deleted_user_are_hidden_and_then_purged(armoury):
    armoury.owner.delete()
    assert not Armoury.objects.filter(pk=armoury.pk).exists()
    call_command("purge_armouries")
    assert not Armoury.all_objects.filter(pk=armoury.pk).exists()


def test_purge_deletes_only_expired_rows(armoury):
    with copying.stage_copy(armoury, None) as copy:
        call_command("purge_armouries")
        assert Item.all_objects.filter(armoury=copy).count() == ITEM_COUNT
        Armoury.all_objects.filter(pk=copy.pk).update(hidden_at=timezone.now() - STAGING_TIMEOUT)
        call_command("purge_armouries")
        with pytest.raises(staging.ConcurrentChangeError):
            copying.publish_copy(copy)


KILLED_IMPORT = """
import os
from armoury import import_export
from armoury.models import Armoury
armoury = Armoury.objects.filter(name="Large").first() or Armoury(name="Large", system="d100")
plan = import_export.plan_import(import_export.read_contents(open({path!r}, "rb").read(), "d100"), armoury)
import_export.import_rows(armoury, plan.rows, lambda done, total: done > total * {fraction} and os._exit(0))
"""
PURGE_EXPIRED = """
from datetime import timedelta
from armoury import staging
from armoury.models import Item
staging.STAGING_TIMEOUT = timedelta()
staging.purge_staged_rows()
print(Item.all_objects.filter(armoury__name="Large").count())
"""


@pytest.mark.e2e
def test_killed_import_is_atomic(tmp_path):
    path = tmp_path / "Large.csv"
    updated = ORIGINAL.replace("Mark", "MARK") + "\n"
    with closing(Server()) as server:
        server.run_command("migrate", "--verbosity=0")
        path.write_text(ORIGINAL, encoding="utf-8")
        server.run_python(KILLED_IMPORT.format(path=str(path), fraction=0.5))
        assert (
            "No site armoury" in server.run_command("export_armoury", "--armoury=Large", check=False).stderr
        )
        server.run_command("import_armoury", path, "--system=d100")
        path.write_text(updated, encoding="utf-8")
        for fraction, expected_count in ((0.3, 0), (0.6, ITEM_COUNT)):
            server.run_python(KILLED_IMPORT.format(path=str(path), fraction=fraction))
            exported = server.run_command("export_armoury", "--armoury=Large").stdout
            assert (exported.count("MARK"), exported.count("\n")) == (expected_count, ITEM_COUNT + 1)
        assert server.run_python(PURGE_EXPIRED) == str(ITEM_COUNT)
