"""This process's open sockets, grouped by campaign. A change is rendered once for its whole group."""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import msgspec
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models import QuerySet
from django.http import Http404

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import CampaignAccess
from combat.campaigns.prepared_queries import prepare_query
from combat.encounters.writer import CommitResult
from combat.web.live import presence
from combat.web.live.diff import ClientDiffState, PageUpdate
from combat.web.live.rendering import EncounterRenderer
from combat.web.live.revocation import find_revoked_subscriptions
from combat.web.live.subscriptions import Subscription, create_renderer

logger = logging.getLogger(__name__)

RETRY_SECONDS = 1
PUSH_TIMEOUT_SECONDS = 0.05

_executor = ThreadPoolExecutor(2, thread_name_prefix="live")


async def run_in_database_thread[T](function: Callable[[], T]) -> T:
    def run_function() -> T:
        close_old_connections()
        return function()

    return await asyncio.get_running_loop().run_in_executor(_executor, run_function)


@dataclass(eq=False, slots=True)
class Client:
    """One socket. Unsent updates are merged, so a slow client does not delay the others."""

    subscription: Subscription
    diff_state: ClientDiffState
    pending_update: PageUpdate | None = None
    is_revoked: bool = False
    ready: asyncio.Event = field(default_factory=asyncio.Event)

    def queue_update(self, update: PageUpdate) -> None:
        self.pending_update = self.pending_update.merge(update) if self.pending_update else update
        self.ready.set()

    def pop_message(self) -> str:
        """Remove and return the pending update as JSON, or "null", the heartbeat, if there is none."""
        self.ready.clear()
        update, self.pending_update = self.pending_update, None
        return msgspec.json.encode(update).decode()

    def revoke(self) -> None:
        self.is_revoked, self.pending_update = True, None
        self.ready.set()


@dataclass(slots=True)
class CampaignGroup:
    clients: set[Client] = field(default_factory=set)
    is_stale: bool = False
    commit_result: CommitResult | None = None  # of the last change, until it is rendered
    task: asyncio.Task[None] | None = None


class Broadcaster:
    def __init__(self) -> None:
        self.groups: dict[int, CampaignGroup] = {}
        self.loop: asyncio.AbstractEventLoop | None = None

    def add_client(self, client: Client) -> None:
        self.groups.setdefault(client.subscription.campaign_id, CampaignGroup()).clients.add(client)
        self.schedule_refresh(client.subscription.campaign_id)

    def remove_client(self, client: Client) -> None:
        group = self.groups[client.subscription.campaign_id]
        group.clients.discard(client)
        if not group.clients:
            del self.groups[client.subscription.campaign_id]

    def count_sockets(self, subscription: Subscription) -> int:
        """Return the number of open sockets with the same credential as `subscription`."""
        group = self.groups.get(subscription.campaign_id)
        return (
            sum(client.subscription.credential == subscription.credential for client in group.clients)
            if group
            else 0
        )

    def schedule_refresh_threadsafe(
        self, campaign_id: int, commit_result: CommitResult | None = None
    ) -> None:
        if self.loop and campaign_id in self.groups:
            self.loop.call_soon_threadsafe(self.schedule_refresh, campaign_id, commit_result)

    def schedule_refresh(self, campaign_id: int, commit_result: CommitResult | None = None) -> None:
        if group := self.groups.get(campaign_id):
            group.is_stale, group.commit_result = True, commit_result
            if group.task is None or group.task.done():
                group.task = asyncio.create_task(self._refresh_group(campaign_id, group))

    def wait_for_push(self, campaign_id: int) -> None:
        """Block until the campaign's scheduled updates are queued, for at most `PUSH_TIMEOUT_SECONDS`.

        A view calls this after its commit, so that its own rendering does not take the GIL from the push.
        """
        if self.loop and campaign_id in self.groups:
            is_pushed = threading.Event()
            self.loop.call_soon_threadsafe(self._set_after_refresh, campaign_id, is_pushed)
            is_pushed.wait(PUSH_TIMEOUT_SECONDS)

    def _set_after_refresh(self, campaign_id: int, event: threading.Event) -> None:
        if (group := self.groups.get(campaign_id)) and group.task:
            group.task.add_done_callback(lambda task: event.set())
        else:
            event.set()

    def schedule_refresh_all(self) -> None:
        for campaign_id in self.groups:
            self.schedule_refresh(campaign_id)

    async def send_heartbeats(self) -> None:
        """Every `HEARTBEAT`, record presence, close revoked clients and send the others a heartbeat."""
        while True:
            await asyncio.sleep(presence.HEARTBEAT.total_seconds())
            clients = [client for group in self.groups.values() for client in group.clients]
            with suppress(DatabaseError):
                revoked = await run_in_database_thread(partial(_update_presence, clients))
                for client in clients:
                    if client.subscription in revoked:
                        client.revoke()
            for client in clients:
                client.ready.set()

    async def _refresh_group(self, campaign_id: int, group: CampaignGroup) -> None:
        """Queue updates for `group` until it is not stale. Changes during a pass share the next one."""
        while group.is_stale and group.clients:
            clients, commit_result = list(group.clients), group.commit_result
            group.is_stale, group.commit_result = False, None
            updates: dict[Client, PageUpdate | None] = {}
            try:
                await run_in_database_thread(
                    partial(_build_updates, campaign_id, commit_result, clients, updates)
                )
            except DatabaseError:
                asyncio.get_running_loop().call_later(RETRY_SECONDS, self.schedule_refresh, campaign_id)
            except Exception:
                logger.exception("Could not render a live update for campaign %s", campaign_id)
            for client, update in updates.items():
                if update:
                    client.queue_update(update)
                else:
                    client.revoke()


def _build_updates(
    campaign_id: int,
    commit_result: CommitResult | None,
    clients: list[Client],
    updates: dict[Client, PageUpdate | None],
) -> None:
    """Add each client's update to `updates`, or None to revoke it. An exception keeps those added."""
    campaign = next(iter(_fetch_campaigns_by_id(campaign_id)), None)
    if campaign is None:
        updates |= dict.fromkeys(clients)
        return
    access, renderers = CampaignAccess(campaign), dict[int | None, EncounterRenderer]()
    viewers = {
        client: access.find_viewer(client.subscription.role, client.subscription.credential)
        for client in clients
    }
    # Clients of the current encounter come first, so that a GM's client can reuse their renderer.
    for client in sorted(clients, key=lambda client: client.subscription.encounter_id or 0):
        if viewers[client] and (encounter_id := client.subscription.encounter_id) not in renderers:
            with suppress(Http404):
                renderer = renderers[encounter_id] = create_renderer(campaign, encounter_id, commit_result)
                renderers[renderer.encounter.pk if renderer.encounter else None] = renderer
    # After the encounters are read, so a revocation that precedes their versions is always detected.
    revoked = find_revoked_subscriptions([client.subscription for client in clients])
    for client, viewer in viewers.items():
        if not viewer or client.subscription in revoked or client.subscription.encounter_id not in renderers:
            updates[client] = None
        elif update := client.diff_state.build_update(renderers[client.subscription.encounter_id], viewer):
            updates[client] = update


@prepare_query
def _fetch_campaigns_by_id(campaign_id: int) -> QuerySet[Campaign]:
    return Campaign.objects.filter(pk=campaign_id).order_by()


def _update_presence(clients: list[Client]) -> set[Subscription]:
    presence.mark_present({client.subscription.seat_id for client in clients if client.subscription.seat_id})
    # Per campaign, which bounds the size of each query.
    subscriptions_by_campaign = defaultdict[int, list[Subscription]](list)
    for client in clients:
        subscriptions_by_campaign[client.subscription.campaign_id].append(client.subscription)
    return set[Subscription]().union(*map(find_revoked_subscriptions, subscriptions_by_campaign.values()))


broadcaster = Broadcaster()
