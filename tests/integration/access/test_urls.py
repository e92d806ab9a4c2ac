"""Authorization, security headers and escaping for GET and POST on every URL, as every visitor."""

import re
from contextlib import contextmanager
from copy import deepcopy
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from tests.integration.access.fixtures import MARKUP, AccessFixture
from tests.integration.access.rules import ANYONE, RULES

FORM_DATA = dict.fromkeys(("name", "text", "username"), MARKUP)
# A read-only request may write only the session and `Seat.connected_until`.
WRITE_STATEMENT = re.compile(
    r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session|campaigns_seat" SET "connected_until)'
)
INLINE_CODE = re.compile(
    r'<style|<script(?![^>]*(src=|application/json))|<\w[^<>]*\s(style|on\w+|hx-on\S*)="'
)
SECRETS = ("The fence is an informer", "Only the GM reads this", "Lurker")


def get_url_parameters(patterns=None, namespace="", parent_parameters=()):
    """Return the parameter names of pattern URL, keyed by URL name."""
    parameters_by_name = {}
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        parameters = (*parent_parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            child_namespace = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            parameters_by_name |= get_url_parameters(pattern.url_patterns, child_namespace, parameters)
        elif pattern.name or namespace != "admin:":  # Admin's nameless URLs only redirect to its others.
            parameters_by_name[f"{namespace}{pattern.name or pattern.pattern}"] = parameters
    return parameters_by_name


def iter_rule_urls(fixture):
    parameters = get_url_parameters()
    for rule in RULES:
        arguments = fixture.arguments | {
            name: value.format_map(fixture.arguments) for name, value in rule.arguments.items()
        }
        path = reverse(rule.name, kwargs={name: arguments[name] for name in parameters[rule.name]})
        yield rule, f"{path}?{urlencode({'q': MARKUP})}&{arguments.get('query', '')}"


@pytest.fixture(autouse=True)
def use_temporary_media_root(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


@contextmanager
def clone_client_with_rollback(visitor, **options):
    """Yield a client with the cookies of `visitor`, in a transaction that is rolled back."""
    client = Client(raise_request_exception=False, **options)
    client.cookies = deepcopy(visitor.cookies)
    with transaction.atomic():
        yield client
        transaction.set_rollback(True)


def is_denied(response):
    redirect_path = response.headers.get("Location", "").partition("?")[0]
    return response.status_code in (403, 404) or redirect_path in (
        "/accounts/login/",
        "/admin/login/",
        "/admin/",
    )


def is_optional(rule):
    """For some models the admin site withholds some pages even from an admin."""
    return rule.name.startswith("admin:") and not rule.name.endswith("changelist")


def iter_response_errors(response):
    if (
        "default-src 'self'" not in (policy := response.get("Content-Security-Policy", ""))
        or "unsafe" in policy
    ):
        yield "has no strict Content-Security-Policy"
    if response.get("Referrer-Policy") != "same-origin":
        yield "has no same-origin Referrer-Policy"
    if response.streaming or not re.search("html|json|svg", response.get("Content-Type", "")):
        return
    if "<planted" in response.text:
        yield "does not escape user text"
    html = response.text
    if nonce := re.search("'nonce-([^']+)'", policy):
        html = re.sub(f'<(script|style) nonce="{re.escape(nonce[1])}">', "", html)
    if inline := INLINE_CODE.search(html):
        yield f"has inline code, which the policy blocks: {inline[0][-80:]}"


def iter_request_errors(rule, visitor_name, client, method, url):
    with CaptureQueriesContext(connection) as queries:
        response = client.post(url, FORM_DATA) if method == "post" else client.get(url)
    writes = [query["sql"][:60] for query in queries if WRITE_STATEMENT.match(query["sql"])]
    is_allowed = visitor_name in rule.allowed
    yield from iter_response_errors(response)
    if response.status_code >= 500:
        yield f"fails: {response.exc_info and response.exc_info[1]!r}"[:200]
    elif (
        response.status_code != 405
        and is_denied(response) == is_allowed
        and not (is_allowed and is_optional(rule))
    ):
        yield f"returns {response.status_code}"
    if writes and (method == "get" or not is_allowed):
        yield f"writes: {writes[0]}"
    if visitor_name not in ("gm", "co-gm", "admin") and not response.streaming:
        yield from (f"reveals “{secret}”" for secret in SECRETS if secret in response.text)
    if response.status_code == 302 and method == "post" and is_allowed:
        yield from iter_response_errors(
            client.get(response.url)
        )  # The redirect target shows the flash message.


def test_every_url_has_a_rule():
    assert {rule.name for rule in RULES} == get_url_parameters().keys(), "Add a rule to access/rules.py."


@pytest.mark.parametrize(
    ("visitor_name", "system"), [*((visitor_name, "d100") for visitor_name in sorted(ANYONE)), ("gm", "d6")]
)
def test_every_url_enforces_its_rule(visitor_name, system):
    fixture, errors = AccessFixture(system), []
    for rule, url in iter_rule_urls(fixture):
        for method in ("get", "post"):
            with clone_client_with_rollback(fixture.visitors[visitor_name]) as client:
                request_errors = iter_request_errors(rule, visitor_name, client, method, url)
                errors += [
                    f"{method.upper()} {url.partition('?')[0]} ({rule.name}) {error}"
                    for error in request_errors
                ]
    assert not errors, "\n".join(errors)


def test_every_post_requires_csrf_token():
    fixture = AccessFixture("d100")
    for rule, url in iter_rule_urls(fixture):
        visitor = fixture.visitors[min(rule.allowed, default="gm")]
        with clone_client_with_rollback(visitor, enforce_csrf_checks=True) as client:
            response = client.post(url, FORM_DATA)
        assert (response.status_code, "form has expired" in response.text) == (403, True), url


def test_markup_in_user_text_is_escaped():
    fixture = AccessFixture("d100")
    for visitor_name, url in (("gm", "/encounters/{encounter_id}/"), ("player", "/play/{campaign_id}/")):
        page = BeautifulSoup(
            fixture.visitors[visitor_name].get(url.format_map(fixture.arguments)).text, "html.parser"
        )
        for selector in ("title", "#order", "#log"):
            assert MARKUP in page.select_one(selector).text
