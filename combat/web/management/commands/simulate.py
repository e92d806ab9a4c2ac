from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandError
from django.template.loader import render_to_string

from combat.analysis.public_json import build_public_report
from combat.analysis.report import (
    DEFAULT_RUNS,
    DEFAULT_SEED,
    MAX_RUNS,
    MAX_SEED,
    build_variants,
    run_simulation,
)
from combat.analysis.simulation import list_side_combatants
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.exceptions import UserError
from combat.rules.state import EncounterState
from combat.web.presenters.simulation import list_changed_house_rules, list_sample_entries


class Command(BaseCommand):
    help = "Simulates an encounter and prints the report. With no encounter, lists them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "encounter", nargs="?", type=_build_integer_parser(1, 2**31), help="the encounter id in its URL"
        )
        parser.add_argument(
            "--runs", type=_build_integer_parser(1, MAX_RUNS), default=DEFAULT_RUNS, help="number of runs"
        )
        parser.add_argument("--seed", type=_build_integer_parser(0, MAX_SEED), default=DEFAULT_SEED)
        parser.add_argument("--vary", metavar="NAME", help="also try one more and one fewer of this enemy")
        parser.add_argument(
            "--processes", type=_build_integer_parser(1, 64), help="default: one for each core, up to 4"
        )
        parser.add_argument("--sample", action="store_true", help="also print the log of the first run")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, **options: Any) -> str:
        encounters = (
            Encounter.objects.not_deleted().filter(campaign__deleted_at=None).select_related("campaign")
        )
        if options["encounter"] is None:
            open_encounters = encounters.exclude(status=Encounter.Status.CLOSED)
            lines = [f"{row.pk:>5}  {row.name} ({row.campaign.name})" for row in open_encounters]
            return "\n".join(lines) or "There is no prepared or running encounter."
        if (encounter := encounters.filter(pk=options["encounter"]).first()) is None:
            raise CommandError(
                f"There is no encounter {options['encounter']}. Leave the number out to list them."
            )
        system, state = encounter.campaign.system, load_state(encounter)
        try:
            variants = build_variants(
                system, state, _get_enemy_id(state, options["vary"]) if options["vary"] else ""
            )
        except UserError as error:
            raise CommandError(error) from None
        report = run_simulation(
            system, variants, options["runs"], options["seed"], processes=options["processes"]
        )
        if options["json"]:
            return msgspec.json.encode(build_public_report(report)).decode()
        context = {
            "encounter": encounter,
            "report": report,
            "house_rules": list_changed_house_rules(system, report),
            "sample_entries": list_sample_entries(report) if options["sample"] else [],
        }
        return render_to_string("simulator/report.txt", context).strip()


def _get_enemy_id(state: EncounterState, name: str) -> str:
    enemies = list_side_combatants(state, "enemy")
    for enemy in enemies:
        if enemy.name.casefold() == name.casefold():
            return enemy.id
    raise UserError(f"No enemy is called “{name}”. There are: {', '.join(enemy.name for enemy in enemies)}.")


def _build_integer_parser(minimum: int, maximum: int) -> Callable[[str], int]:
    def parse_integer(text: str) -> int:
        if not (text.isdecimal() and minimum <= int(text) <= maximum):
            raise ArgumentTypeError(f"expected an integer from {minimum} to {maximum}, got {text!r}")
        return int(text)

    return parse_integer
