import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from io import BytesIO

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import Campaign
from gunfight_site.accounts.models import User
from gunfight_site.backups import engines
from gunfight_site.sqlite_backend.base import _write_lock
from tests.support.clients import DemoTable

__test__ = connection.vendor == "sqlite"  # A skip would fail a PostgreSQL run with --no-skips.
pytestmark = pytest.mark.django_db(transaction=True)

TIMEOUT_SECONDS = 30


def submit_task(executor, function, *args):
    def run_and_close():
        try:
            return function(*args)
        finally:
            connection.close()

    return executor.submit(run_and_close)


def wait_for_queue_length(length):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while len(_write_lock._tickets) != length:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def create_user(name):
    User.objects.create(username=name)


def test_commits_are_durable():
    with connection.cursor() as cursor:
        names = ("journal_mode", "synchronous", "fullfsync")
        assert [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in names] == ["wal", 2, 1]


def test_writers_are_served_in_order_of_arrival():
    names = [f"user{index}" for index in range(6)]
    with ThreadPoolExecutor(len(names)) as executor, transaction.atomic():
        for index, name in enumerate(names):
            submit_task(executor, transaction.atomic(create_user) if index % 2 else create_user, name)
            wait_for_queue_length(index + 2)
    assert list(User.objects.order_by("pk").values_list("username", flat=True)) == names


def test_transaction_around_the_campaign_lock_does_not_deadlock(gm):
    campaign = Campaign.objects.create(owner=gm, name="Docks", system_key="d100")

    def create_user_under_lock(name):
        with lock_campaign(campaign.pk):
            create_user(name)

    with ThreadPoolExecutor() as executor, transaction.atomic():
        future = submit_task(executor, create_user_under_lock, "second")
        wait_for_queue_length(2)
        create_user_under_lock("first")
    future.result()
    assert User.objects.latest("pk").username == "second"


def raise_in_transaction():
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        raise ZeroDivisionError


def fail_autocommit_write():
    create_user("duplicate")
    with pytest.raises(IntegrityError):
        create_user("duplicate")


def fail_commit():
    # Foreign keys are deferred, so it is COMMIT that fails.
    with pytest.raises(IntegrityError), transaction.atomic():
        Campaign.objects.create(owner_id=404, name="Docks", system_key="d100")


def fail_begin():
    connection.cursor().execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other_process:
        other_process.execute("BEGIN IMMEDIATE")
        with pytest.raises(OperationalError, match="locked"), transaction.atomic():
            pass
    connection.cursor().execute("PRAGMA busy_timeout = 20000")


def close_in_transaction():
    with transaction.atomic():
        connection.close()


def raise_in_commit_hook():
    with suppress(ZeroDivisionError), transaction.atomic():
        transaction.on_commit(lambda: 1 / 0)


@pytest.mark.parametrize(
    "fail",
    [
        raise_in_transaction,
        fail_autocommit_write,
        fail_commit,
        fail_begin,
        close_in_transaction,
        raise_in_commit_hook,
    ],
)
def test_failure_releases_the_lock(fail):
    fail()
    assert not _write_lock._tickets
    with ThreadPoolExecutor() as executor:
        submit_task(executor, create_user, "next").result()


def test_writer_that_times_out_leaves_the_queue(monkeypatch):
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "timeout", 0.05)
    with ThreadPoolExecutor() as executor, transaction.atomic():
        with pytest.raises(OperationalError, match="write lock"):
            submit_task(executor, create_user, "late").result()
        assert len(_write_lock._tickets) == 1
    assert not _write_lock._tickets


def test_snapshot_does_not_wait_for_a_writer(tmp_path):
    create_user("committed")
    snapshot = BytesIO()
    with ThreadPoolExecutor() as executor, transaction.atomic():
        create_user("uncommitted")
        submit_task(executor, engines.dump_database, snapshot, tmp_path).result(TIMEOUT_SECONDS)
    (tmp_path / "copy").write_bytes(snapshot.getvalue())
    with closing(sqlite3.connect(tmp_path / "copy")) as copy:
        assert copy.execute("SELECT username FROM accounts_user").fetchall() == [("committed",)]


def test_snapshot_finishes_under_steady_writes_and_blocks_none(tmp_path):
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO django_session VALUES ('large', zeroblob(20000000), '2000-01-01')")
        cursor.execute("PRAGMA busy_timeout = 0")  # A write that would wait raises instead.
    with ThreadPoolExecutor() as executor:
        future = submit_task(executor, engines.dump_database, BytesIO(), tmp_path)
        deadline, write_count = time.monotonic() + TIMEOUT_SECONDS, 0
        while not future.done():
            assert time.monotonic() < deadline
            write_count += 1
            create_user(f"user{write_count}")
    connection.close()
    future.result()
    assert write_count > 0


def test_demos_and_a_backup_succeed_while_another_table_acts(server, tmp_path):
    table, is_finished = DemoTable.create(server), threading.Event()

    def act_until_finished():
        status_codes = set()
        while not is_finished.is_set():
            status_codes.add(table.gm.send_command("adjust", table.hero, remaining_actions=3).status_code)
        return status_codes

    with ThreadPoolExecutor() as executor, server.create_client() as client:
        future = executor.submit(act_until_finished)
        try:
            client.get("/")
            assert {client.post("/demo/d100/").status_code for _ in range(5)} == {302}
            server.run_command("backup", tmp_path / "backup.zip")
        finally:
            is_finished.set()
    assert future.result() == {200}
