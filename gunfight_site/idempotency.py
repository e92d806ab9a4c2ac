"""Applies each form submission once. A duplicate POST gets the first one's response.

The view runs under a per-submission lock, not in a transaction, so a long import blocks only its own
duplicates. A submission that writes nothing or fails leaves no record, and can be sent again.
"""

import logging
from collections.abc import Callable
from typing import Any

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from combat.web.idempotency.locks import lock_submission
from combat.web.idempotency.submission import Submission
from combat.web.models import IdempotencyRecord
from gunfight_site.errors import render_error
from gunfight_site.middleware import Handler

WRITE_STATEMENTS = ("INSERT", "UPDATE", "DELETE")

logger = logging.getLogger(__name__)


class FirstWriteRecorder:
    """An execute wrapper that inserts the record before the first write, in the same transaction.

    The record therefore survives a crash that the write survives, and is rolled back with it.
    """

    def __init__(self, key: str) -> None:
        self.key = key
        self.has_written = False

    def __call__(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        if not self.has_written and sql.startswith(WRITE_STATEMENTS):
            self.has_written = True
            IdempotencyRecord.objects.create(key=self.key)
        return execute(sql, *args)


class IdempotencyMiddleware:
    """Must precede `SessionMiddleware`, so that a stored response includes the session cookie."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not (submission := Submission.from_request(request)):
            return self.get_response(request)
        with lock_submission(submission.key) as is_acquired:
            if not is_acquired:
                detail = "Wait a moment, then reload the page to see the result."
                return render_error(request, 409, "This form is still being processed", detail)
            if record := IdempotencyRecord.objects.filter(key=submission.key).first():
                detail = "Reload the page, and check whether the change was made."
                return submission.decrypt_response(bytes(record.encrypted_response)) or render_error(
                    request, 409, "This form was already submitted", detail
                )
            recorder = FirstWriteRecorder(submission.key)
            with connection.execute_wrapper(recorder):
                response = self.get_response(request)
            if recorder.has_written:
                _finalize_record(submission, response)
            return response


def _finalize_record(submission: Submission, response: HttpResponseBase) -> None:
    """Store `response` in the record, or delete the record if `response` is an error or a download."""
    records = IdempotencyRecord.objects.filter(key=submission.key)
    try:
        if isinstance(response, HttpResponse) and response.status_code < 400:
            encrypted_response = submission.encrypt_response(response)
            # A view can roll back its first write, and the record with it, then succeed in a second attempt.
            if not records.update(encrypted_response=encrypted_response) and "Location" in response:
                records.create(key=submission.key, encrypted_response=encrypted_response)
        else:
            records.delete()
    except DatabaseError:
        # The view's changes are committed, so its response is still the correct one.
        logger.warning("The idempotency record %s was not updated.", submission.key, exc_info=True)
