"""Formats a simulation report's sample run and house rules for display."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from combat.analysis.report import SimulationReport
from combat.encounters import log
from combat.encounters.models import LogEntry
from combat.rules.system import RuleSystem
from combat.web.presenters.log import LogEntryView, build_entry_view
from combat.web.struct_forms.schema import list_editable_fields


def list_sample_entries(report: SimulationReport) -> list[LogEntryView]:
    participants = msgspec.to_builtins(
        {
            combatant.key: log.Participant(combatant.name, combatant.side, "")
            for combatant in report.participants
        }
    )
    entries = (
        LogEntry(round=step.round, events=msgspec.to_builtins(step.events), participants=participants)
        for step in report.sample
    )
    return [build_entry_view(entry, is_gm=True) for entry in entries if entry.events]


def list_changed_house_rules(system: RuleSystem, report: SimulationReport) -> list[str]:
    return list(
        _iter_changed_rules(
            msgspec.convert(report.house_rules, system.house_rules_type), system.house_rules_type()
        )
    )


def _iter_changed_rules(house_rules: Struct, defaults: Any, prefix: str = "") -> Iterator[str]:
    for field in list_editable_fields(type(house_rules)):
        value, default = getattr(house_rules, field.name), getattr(defaults, field.name)
        if field.shape == "group":
            yield from _iter_changed_rules(value, default, f"{field.title} – ")
        elif value != default:
            value_text = (
                "edited"
                if field.shape == "rows"
                else "yes"
                if value is True
                else "no"
                if value is False
                else value
            )
            yield f"{prefix}{field.title}: {value_text}"
