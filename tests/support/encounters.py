"""A small encounter in the database, and a test client that submits the play pages' forms."""

from bs4 import BeautifulSoup
from django.test import Client
from django.urls import reverse

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.characters.starter_characters import load_starter_characters
from combat.encounters.participants import build_new_combatant
from combat.encounters.repository import load_state
from combat.encounters.writer import lock_encounter
from combat.rules.commands.participants import AddCombatants
from combat.rules.commands.turns import StartEncounter
from combat.services.campaigns import create_campaign
from combat.web.access import SCREENS_SESSION_KEY, SEATS_SESSION_KEY
from tests.support.clients import get_form_values


class StoredEncounter:
    """An encounter without a map. Each combatant's key is the first word of its name, in lower case."""

    def __init__(self, owner, system, names, hidden=(), start=True):
        self.campaign = Campaign(owner=owner, name="Test campaign", system_key=system)
        create_campaign(self.campaign)
        self.gm = Viewer(self.campaign, "gm")
        self.encounter = self.campaign.encounters.create(name="Test fight")
        starters = load_starter_characters(system)
        characters = [
            definition.build_character(self.campaign, role=role, key=definition.name.split()[0].lower())
            for role, definitions in (("player", starters.heroes), ("npc", starters.templates))
            for definition in definitions
            if definition.name in names
        ]
        Character.objects.bulk_create(characters)
        self.execute(
            AddCombatants(
                combatants=[
                    build_new_combatant(character, hidden=character.name in hidden)
                    for character in characters
                ]
            )
        )
        if start:
            self.execute(StartEncounter())

    def lock(self, viewer=None, key=""):
        return lock_encounter(self.encounter.pk, viewer or self.gm, key)

    def execute(self, command):
        with self.lock() as writer:
            return writer.execute(command)

    @property
    def state(self):
        self.encounter.refresh_from_db()
        return load_state(self.encounter)

    @property
    def log_entry_count(self):
        return self.encounter.entries.logged().count()

    def open_gm_page(self):
        client = Client()
        client.force_login(self.campaign.owner)
        return EncounterPage(client, self.encounter.get_absolute_url(), "gm", self)

    def open_player_page(self, *keys):
        seat = self.campaign.seats.create()
        self.campaign.characters.filter(key__in=keys).update(seat=seat)
        return EncounterPage(
            self._create_client_with_token(SEATS_SESSION_KEY, seat.token),
            reverse("play:phone", args=[self.campaign.pk]),
            "player",
            self,
        )

    def open_screen(self):
        client = self._create_client_with_token(SCREENS_SESSION_KEY, self.campaign.screen_token)
        return EncounterPage(client, reverse("play:screen", args=[self.campaign.pk]), "screen", self)

    def _create_client_with_token(self, session_key, token):
        client = Client()
        session = client.session
        session[session_key] = {str(self.campaign.pk): token}
        session.save()
        return client


class EncounterPage:
    """The latest HTML of a play page or panel, and every response body in `received`."""

    def __init__(self, client, url, role, stored_encounter):
        self.client, self.url = client, url
        self.panel_url = reverse("play:panel", args=[role, stored_encounter.encounter.pk])
        self.act_url = reverse("play:act", args=[role, stored_encounter.encounter.pk])
        self.poll_url = reverse("play:poll", args=[role, stored_encounter.campaign.pk])
        self.received = []
        self.load()

    def load(self):
        return self._load_response(self.client.get(self.url))

    def open(self, do, **query):
        return self._load_response(self.client.get(self.panel_url, {"do": do, **query}))

    def change(self, **changes):
        return self._load_response(self.client.get(self.panel_url, self.get_form_values(**changes)))

    def send(self, form="form.command", **changes):
        return self.post(**self.get_form_values(form, **changes))

    def press(self, do):
        return self.send("#turn-bar", do=do)

    def answer(self, choice):
        return self.send("form.prompt", choice=choice)

    def post(self, **values):
        return self._load_response(self.client.post(self.act_url, values))

    def poll(self, seen=""):
        response = self.client.get(self.poll_url, {"seen": seen})
        self.received.append(response.text)
        return response.json() if response.status_code == 200 else None

    def get_form_values(self, form="form.command", **changes):
        values = get_form_values(self.soup.select_one(form))
        if self.soup.select("#typed[checked]"):
            values["typed"] = "on"
        return {name: value for name, value in (values | changes).items() if value is not None}

    def get_text(self, selector):
        return " ".join(" ".join(element.get_text().split()) for element in self.soup.select(selector))

    def _load_response(self, response):
        self.status, self.soup = response.status_code, BeautifulSoup(response.text, "html.parser")
        self.received.append(response.text)
        return self
