"""Identifies a submission, and encrypts its response so that only a duplicate can read it."""

import base64
import hashlib
import zlib
from dataclasses import dataclass
from typing import Self

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import is_valid_path
from django.utils.crypto import salted_hmac

# This view stores its form's key in the log entry, which saves a second commit per command.
LOG_ENTRY_VIEW_NAME = "play:act"
CLIENT_COOKIE_NAMES = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)


class StoredResponse(msgspec.Struct):
    status_code: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    client_cookies: list[dict[str, str]]  # the `CLIENT_COOKIE_NAMES`, before and after the response

    def build_response(self) -> HttpResponse:
        location = self.headers.get("Location")
        response = HttpResponseRedirect(location) if location else HttpResponse()
        response.status_code, response.content = self.status_code, self.content
        for name, value in self.headers.items():
            response[name] = value
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


@dataclass(frozen=True)
class Submission:
    """Two POSTs are one submission if their token, URL, fields and files are equal.

    The token is the `Idempotency-Key` header, which requests.js adds to htmx requests, or else the form's
    CSRF token, which Django masks differently on each render.
    """

    key: str
    cipher: Fernet
    client_cookies: dict[str, str]

    @classmethod
    def from_request(cls, request: HttpRequest) -> Self | None:
        """Return None if `request` is not a POST, has no token, or is for `LOG_ENTRY_VIEW_NAME`."""
        if request.method != "POST":
            return None
        token = request.headers.get("Idempotency-Key") or request.POST.get("csrfmiddlewaretoken")
        match = token and is_valid_path(request.path_info)
        if not match or match.view_name == LOG_ENTRY_VIEW_NAME:
            return None
        fingerprint = (
            token,
            request.get_full_path(),
            list(request.POST.lists()),
            _list_file_digests(request),
        )
        digest = salted_hmac("idempotency", ascii(fingerprint), algorithm="sha512").digest()
        return cls(
            key=digest[:32].hex(),
            cipher=Fernet(base64.urlsafe_b64encode(digest[32:])),  # this half is never stored
            client_cookies={name: request.COOKIES.get(name, "") for name in CLIENT_COOKIE_NAMES},
        )

    def encrypt_response(self, response: HttpResponse) -> bytes:
        new_cookies = {
            name: response.cookies[name].value for name in CLIENT_COOKIE_NAMES if name in response.cookies
        }
        stored_response = StoredResponse(
            status_code=response.status_code,
            headers=dict(response.items()),
            cookies=[cookie.OutputString() for cookie in response.cookies.values()],
            content=response.content,
            client_cookies=[self.client_cookies, self.client_cookies | new_cookies],
        )
        return self.cipher.encrypt(zlib.compress(msgspec.msgpack.encode(stored_response), level=1))

    def decrypt_response(self, encrypted_response: bytes) -> HttpResponse | None:
        """Return None if the first request was interrupted, or came from another browser or session."""
        if not encrypted_response:
            return None
        plaintext = zlib.decompress(self.cipher.decrypt(encrypted_response))
        stored_response = msgspec.msgpack.decode(plaintext, type=StoredResponse)
        if self.client_cookies not in stored_response.client_cookies:
            return None
        return stored_response.build_response()


def _list_file_digests(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    digests = []
    for field_name, files in request.FILES.lists():
        for file in files:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            digests.append((field_name, file.name, digest.hexdigest()))
    return digests
