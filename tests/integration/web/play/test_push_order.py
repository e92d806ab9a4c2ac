"""A view lets the push of its commit finish first, but a stalled push does not block its response."""

import asyncio

import pytest

from combat.web.live import broadcaster as broadcaster_module
from combat.web.live.broadcaster import Broadcaster, CampaignGroup


@pytest.mark.parametrize(
    ("refresh_seconds", "timeout_seconds", "expected_is_done"), [(0.02, 60, True), (60, 0.02, False)]
)
def test_wait_for_push_ends_at_refresh_or_timeout(
    monkeypatch, refresh_seconds, timeout_seconds, expected_is_done
):
    monkeypatch.setattr(broadcaster_module, "PUSH_TIMEOUT_SECONDS", timeout_seconds)

    async def wait_in_thread():
        broadcaster, task = Broadcaster(), asyncio.create_task(asyncio.sleep(refresh_seconds))
        broadcaster.loop, broadcaster.groups[1] = asyncio.get_running_loop(), CampaignGroup(task=task)
        await asyncio.to_thread(broadcaster.wait_for_push, 1)
        return task.done()

    assert asyncio.run(wait_in_thread()) is expected_is_done
