import re
from contextlib import suppress
from random import Random

import pytest
from django.urls import reverse
from msgspec import Struct
from msgspec.structs import astuple

from combat.campaigns.models import Campaign
from combat.rules import engine
from combat.rules.dice import RandomDiceSource
from combat.rules.events import Modifier
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import SYSTEMS
from combat.web.access import SEATS_SESSION_KEY
from tests.support.random_play import generate_option, generate_state
from tests.unit.rules.test_house_rules import CASES_BY_SYSTEM, build_overrides


@pytest.fixture(params=SYSTEMS)
def campaign(request, gm):
    return Campaign.objects.create(owner=gm, name="Docks", system_key=request.param)


def get_rules_page(client, campaign):
    return client.get(reverse("reference:rules", args=[campaign.pk]))


def get_rules_text(client, campaign):
    return get_rules_page(client, campaign).text.partition('class="reference"')[2]


def iter_anchors(value):
    """Yield `Modifier.rule` of every modifier nested in `value`."""
    if isinstance(value, Modifier):
        yield value.rule
    elif isinstance(value, Struct):
        yield from iter_anchors(astuple(value))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from iter_anchors(item)


def collect_anchors(system):
    """Return the anchors in the forecasts and events of seeded random play."""
    anchors = set()
    for seed in range(12):
        random = Random(seed)
        state = generate_state(system, random, has_map=seed % 2)
        for _ in range(80):
            option, visible_state, by_player = generate_option(system, state, random)
            if option.error:
                continue
            anchors.update(iter_anchors(option.command.list_forecasts(visible_state)))
            with suppress(IllegalCommandError):
                dice = RandomDiceSource(random)
                result = engine.resolve_command(system, state, option.command, dice, by_player=by_player)
                state = result.state
                anchors.update(iter_anchors(result.events))
    return anchors


def test_every_modifier_anchor_and_link_has_a_section(gm_client, campaign):
    text = get_rules_text(gm_client, campaign)
    sections = re.findall(r'<section id="([^"]+)"', text)
    anchors = collect_anchors(campaign.system)
    assert {"overrides", "range", "cover"} <= anchors <= set(sections)
    assert len(anchors) >= 10
    assert len(sections) == len(set(sections))
    assert set(re.findall(r'href="#([^"]+)"', text)) == {*sections, "contents"}


def test_page_shows_and_marks_every_house_rule_value(gm_client, campaign):
    for path, (value, _) in CASES_BY_SYSTEM[campaign.system_key].items():
        base = {"automatic": {"on": path != "automatic.on"}} if path.startswith("automatic") else {}
        texts = []
        for house_rules in (base, build_overrides(path, value)):
            campaign.house_rules_data = (
                {"automatic": base["automatic"] | house_rules["automatic"]} if base else house_rules
            )
            campaign.save()
            texts.append(get_rules_text(gm_client, campaign))
        assert texts[0] != texts[1], path
        unmarked = [re.sub(r'<div class="house">.*?</div>', "", text, flags=re.S) for text in texts]
        assert unmarked[0] == unmarked[1], f"{path} is not marked as a house rule"


def test_weapon_type_name_is_escaped(gm, gm_client):
    house_rules = {"weapon_types": [{"name": "<b>Gun</b>"}]}
    campaign = Campaign.objects.create(
        owner=gm, name="Docks", system_key="d100", house_rules_data=house_rules
    )
    assert "&lt;b&gt;Gun" in get_rules_text(gm_client, campaign)


def test_page_is_readable_by_seated_player_and_not_by_stranger(client, stranger_client, campaign):
    assert (
        get_rules_page(stranger_client, campaign).status_code
        == get_rules_page(client, campaign).status_code
        == 404
    )
    session = client.session
    session[SEATS_SESSION_KEY] = {str(campaign.pk): campaign.seats.create().token}
    session.save()
    text = get_rules_page(client, campaign).text
    assert "house rule" in text
    assert "Edit house rules" not in text
