from types import SimpleNamespace

import pytest
from django.core.cache import caches

from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def enable_rate_limits(settings, monkeypatch, db):
    settings.RATELIMIT_ENABLE = True
    # Otherwise a window could end in the middle of a test.
    monkeypatch.setattr("django_ratelimit.core.time", SimpleNamespace(time=lambda: 1_800_000_000))
    caches["rate_limits"].clear()


def sign_in(client, username, password, address="127.0.0.1", url="/accounts/login/"):
    return client.post(url, {"username": username, "password": password}, REMOTE_ADDR=address)


def test_login_limit_applies_per_address_and_username(client, gm, stranger):
    assert {sign_in(client, "gm", "guess").status_code for _ in range(15)} == {200}
    response = sign_in(client, "gm", PASSWORD)
    assert response.status_code == 429
    assert 0 < int(response["Retry-After"]) <= 300
    assert sign_in(client, " GM", PASSWORD, url="/admin/login/").status_code == 429
    assert sign_in(client, "stranger", PASSWORD).status_code == 302
    assert sign_in(client, "gm", PASSWORD, address="127.0.0.2").status_code == 302


@pytest.mark.parametrize(
    ("method", "url", "request_limit"),
    [("POST", "/accounts/signup/", 200), ("POST", "/demo/unknown/", 600), ("GET", "/join/guess/", 600)],
)
def test_anonymous_endpoints_are_rate_limited(client, method, url, request_limit):
    def send_request():
        return client.generic(method, url, headers={"HX-Request": "true"}).status_code

    assert 429 not in {send_request() for _ in range(request_limit)}
    assert send_request() == 429
    assert client.get("/").status_code == 200
