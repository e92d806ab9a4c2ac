import os

from gunfight_site.disk import SYNC_INTERVAL_BYTES, open_with_incremental_sync


def test_large_file_is_synced_once_per_interval(monkeypatch, tmp_path):
    synced_sizes, chunk = [], os.urandom(SYNC_INTERVAL_BYTES // 4)
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced_sizes.append(os.fstat(descriptor).st_size))
    with open_with_incremental_sync(tmp_path / "file") as file:
        for _ in range(9):
            file.write(chunk)
    assert synced_sizes == [SYNC_INTERVAL_BYTES, 2 * SYNC_INTERVAL_BYTES]
    assert (tmp_path / "file").read_bytes() == chunk * 9
