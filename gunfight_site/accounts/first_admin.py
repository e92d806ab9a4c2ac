"""The signed URL that creates the first superuser, so that there is no default password."""

from datetime import timedelta

from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse

from gunfight_site.accounts.models import User

LINK_LIFETIME = timedelta(days=7)


def is_admin_missing() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def get_setup_path() -> str:
    return reverse("first_admin", args=[TimestampSigner(salt=__name__).sign("admin")])


def is_valid_token(token: str) -> bool:
    try:
        TimestampSigner(salt=__name__).unsign(token, max_age=LINK_LIFETIME)
    except BadSignature:
        return False
    return is_admin_missing()
