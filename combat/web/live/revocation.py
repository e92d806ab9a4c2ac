"""Detects GM sockets whose sign-in was revoked after the handshake.

The database is the only source, so a change by another worker or a management command is detected too.
"""

from collections.abc import Collection

from django.contrib.auth import get_user_model
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from combat.web.live.subscriptions import Subscription

# This runs before every update, and the ORM takes several times longer to compile it than it takes to run.
QUERY = """
    SELECT session_key, id, password FROM {session_table}, {user_table}
    WHERE session_key IN ({placeholders}) AND id IN ({placeholders}) AND expire_date > %s AND is_active
"""


def find_revoked_subscriptions(subscriptions: Collection[Subscription]) -> set[Subscription]:
    """Return the GM subscriptions whose session, user or password is no longer valid, in one query."""
    gm_subscriptions = [subscription for subscription in subscriptions if subscription.role == "gm"]
    if not gm_subscriptions:
        return set()
    query = QUERY.format(
        session_table=Session._meta.db_table,
        user_table=get_user_model()._meta.db_table,
        placeholders=", ".join(["%s"] * len(gm_subscriptions)),
    )
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            query,
            [
                *(subscription.session_key for subscription in gm_subscriptions),
                *(int(subscription.credential) for subscription in gm_subscriptions),
                now,
            ],
        )
        valid_rows = set(cursor.fetchall())
    return {
        subscription
        for subscription in gm_subscriptions
        if (subscription.session_key, int(subscription.credential), subscription.password_hash)
        not in valid_rows
    }
