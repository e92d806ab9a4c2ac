"""A duplicate POST to any URL writes nothing and gets the first one's response."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.integration.access.fixtures import AccessFixture
from tests.integration.access.test_urls import (
    FORM_DATA,
    WRITE_STATEMENT,
    clone_client_with_rollback,
    iter_rule_urls,
)

SUBMISSIONS = {
    "native": {"data": FORM_DATA | {"csrfmiddlewaretoken": "token"}},
    "htmx": {"data": FORM_DATA, "headers": {"HX-Request": "true", "Idempotency-Key": "key"}},
}


def post_and_list_writes(client, url, options):
    with CaptureQueriesContext(connection) as queries:
        response = client.post(url, **options)
    return response, [query["sql"] for query in queries if WRITE_STATEMENT.match(query["sql"])]


@pytest.mark.parametrize("submission", SUBMISSIONS)
def test_duplicate_post_to_every_url_is_replayed(db, settings, tmp_path, submission):
    settings.MEDIA_ROOT = tmp_path
    fixture, applied_url_names = AccessFixture("d100"), set()
    for rule, url in iter_rule_urls(fixture):
        visitor_name = "gm" if "gm" in rule.allowed else min(rule.allowed, default="gm")
        with clone_client_with_rollback(fixture.visitors[visitor_name]) as client:
            first, first_writes = post_and_list_writes(client, url, SUBMISSIONS[submission])
            second, second_writes = post_and_list_writes(client, url, SUBMISSIONS[submission])
        assert (second.status_code, second.get("Location")) == (first.status_code, first.get("Location")), url
        if first_writes and first.status_code < 400:
            applied_url_names.add(rule.name)
            assert (second_writes, second.content) == ([], first.content), url
    assert applied_url_names >= {"trash:restore", "encounter_setup:create", "armoury:copy"}
