"""Assignment of characters to seats. Every change is published, which closes revoked seats' sockets."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import Campaign, Seat, generate_token
from combat.characters.models import Character, CharacterQuerySet
from combat.exceptions import UserError

# Prefixes the token of a seat that is being transferred. No session token starts with it.
TRANSFER_PREFIX = "~"


def get_playable_characters(campaign: Campaign) -> CharacterQuerySet:
    return Character.objects.party().filter(campaign=campaign).defer("sheet_data")


def get_unseated_characters(campaign: Campaign) -> CharacterQuerySet:
    return get_playable_characters(campaign).filter(seat=None)


def claim_character(campaign: Campaign, token: str, key: str) -> None:
    """Assign an unseated character to the seat with `token`, creating the seat if needed. Idempotent."""
    with _modify_seats(campaign):
        character = get_character(campaign, key)
        seat, _created = campaign.seats.get_or_create(token=token)
        if character.seat_id not in (None, seat.pk):
            raise UserError(f"Someone else has just taken {character.name}. If that is you, ask the GM.")
        seat.characters.add(character)


def assign_character(campaign: Campaign, seat_id: int, key: str) -> None:
    """Assign the character to the seat, replacing any existing assignment."""
    with _modify_seats(campaign):
        _get_seat_queryset(campaign, seat_id).get().characters.add(get_character(campaign, key))


def unassign_character(campaign: Campaign, key: str) -> None:
    with _modify_seats(campaign):
        get_playable_characters(campaign).filter(key=key).update(seat=None)


def delete_seat(campaign: Campaign, seat_id: int) -> None:
    with _modify_seats(campaign):
        campaign.seats.filter(pk=seat_id).delete()


def start_transfer(campaign: Campaign, seat_id: int) -> None:
    """Revoke the seat's token, and replace it with a transfer token for `finish_transfer`."""
    with _modify_seats(campaign):
        _get_seat_queryset(campaign, seat_id).update(
            token=TRANSFER_PREFIX + generate_token(), connected_until=None
        )


def get_transfer_token(seat: Seat) -> str:
    """Return the token for the seat's transfer link, or "" if no transfer is in progress."""
    return seat.token.removeprefix(TRANSFER_PREFIX) if seat.token.startswith(TRANSFER_PREFIX) else ""


def finish_transfer(seat: Seat, previous_token: str) -> str:
    """Return the seat's new token. The characters of the seat with `previous_token` move to this seat."""
    token = get_transfer_token(seat)
    with _modify_seats(seat.campaign):
        if not seat.campaign.seats.filter(token=TRANSFER_PREFIX + token).update(token=token):
            raise UserError("This link has been used. Ask the GM for a new one.")
        Character.objects.filter(campaign=seat.campaign, seat__token=previous_token).update(seat=seat)
    return token


def transfer_seat(campaign: Campaign, seat_id: int, token: str) -> None:
    """Give the seat to the holder of `token`, who keeps any characters that they already have."""
    with _modify_seats(campaign):
        seat = _get_seat_queryset(campaign, seat_id)
        campaign.characters.filter(seat__token=token).update(seat=seat_id)
        campaign.seats.filter(token=token).exclude(pk=seat_id).delete()
        seat.update(token=token, connected_until=None)


@contextmanager
def _modify_seats(campaign: Campaign) -> Iterator[None]:
    """Lock the campaign. On exit, delete the seats that have no character and publish the change."""
    with lock_campaign(campaign.pk):
        yield
        campaign.seats.filter(characters=None).delete()
        publish_change(campaign.pk)


def get_character(campaign: Campaign, key: str) -> Character:
    # PostgreSQL fails on a null character even in a search.
    if "\0" not in key and (character := get_playable_characters(campaign).filter(key=key).first()):
        return character
    raise UserError(
        "That character is no longer in play: it was archived, deleted or changed to another kind."
    )


def _get_seat_queryset(campaign: Campaign, seat_id: int) -> QuerySet[Seat]:
    seat = campaign.seats.filter(pk=seat_id)
    if not seat.exists():
        raise UserError("That seat has been freed.")
    return seat
