"""Loads each rule system's starter characters: enemy templates and the demo's player characters."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from armoury.statlines.starter import load_starter_items
from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.rules.commands.inventory import add_to_inventory


class CharacterDefinition(msgspec.Struct):
    name: str
    sheet: dict[str, Any]
    inventory: dict[str, int]  # starter items by name, with quantities as `Issue` takes them

    def build_character(self, campaign: Campaign, **fields: object) -> Character:
        sheet = msgspec.convert(self.sheet | {"health": self.sheet["max_health"]}, campaign.system.sheet_type)
        for name, quantity in self.inventory.items():
            kind, uid, profile = load_starter_items(campaign.system_key)[name]
            add_to_inventory(sheet, kind, profile, uid, quantity, campaign.house_rules)
        return Character.from_sheet(campaign, self.name, sheet, **fields)


class StarterCharacters(msgspec.Struct):
    templates: list[CharacterDefinition] = []
    heroes: list[CharacterDefinition] = []


@cache
def load_starter_characters(system_key: str) -> StarterCharacters:
    source = files("combat.rules") / system_key / "characters.toml"
    return (
        msgspec.convert(tomllib.loads(source.read_text(encoding="utf-8")), StarterCharacters)
        if source.is_file()
        else StarterCharacters()
    )
