"""The session engine. Seats and shared screens belong to the browser, not to the signed-in account."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from combat.campaigns.prepared_queries import prepare_query
from combat.web.access import SCREENS_SESSION_KEY, SEATS_SESSION_KEY


class SessionStore(db.SessionStore):
    """The class name is part of the signing salt, so renaming it would invalidate every stored session."""

    def _get_session_from_db(self) -> Session | None:
        if self.session_key and (sessions := _fetch_unexpired_sessions(self.session_key, timezone.now())):
            return sessions[0]
        self._session_key = None
        return None

    def flush(self) -> None:
        """Delete the session, and carry its seat and screen tokens over to a new session key."""
        tokens = {key: self[key] for key in (SEATS_SESSION_KEY, SCREENS_SESSION_KEY) if key in self}
        super().flush()
        self.update(tokens)

    def is_empty(self) -> bool:
        """Return True, which deletes the cookie, only if this request emptied the session.

        A request that was in flight during a sign-in or sign-out has the old session key,
        and its response must not delete the cookie that holds the new one.
        """
        return self.modified and super().is_empty()


class HandshakeSessionStore(SessionStore):
    """For a WebSocket handshake, which sets no cookie and so must not replace the session key."""

    key_salt = SessionStore().key_salt

    def flush(self) -> None:
        self.clear()


@prepare_query
def _fetch_unexpired_sessions(session_key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=session_key, expire_date__gt=now)
