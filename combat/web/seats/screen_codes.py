"""A short, expiring alias of the screen token, for typing on a TV."""

import re
import time

from django.utils.crypto import constant_time_compare, salted_hmac

from combat.campaigns.models import Campaign

ALPHABET = "abcdefghjkmnpqrstuvwxyz"
PERIOD_SECONDS = 60 * 60


def get_screen_code(campaign: Campaign, periods_ago: int = 0) -> str:
    period = int(time.time()) // PERIOD_SECONDS - periods_ago
    digest = salted_hmac(__name__, f"{campaign.screen_token} {period}", algorithm="sha256").digest()
    return f"{campaign.pk}{''.join(ALPHABET[byte % len(ALPHABET)] for byte in digest[:8])}"


def find_campaign_by_code(code: str) -> Campaign | None:
    """Return the campaign whose code for this period or the previous one is `code`."""
    match = re.fullmatch("([0-9]{1,12})[a-z]{8}", code)
    campaign = Campaign.objects.not_deleted().filter(pk=match[1]).first() if match else None
    if campaign and any(constant_time_compare(code, get_screen_code(campaign, age)) for age in (0, 1)):
        return campaign
    return None
