"""Database setup and consistency checks that `load_generator` runs in a server's Django shell."""

import json
from collections import Counter

import msgspec

from combat.characters.models import Character
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.repository import load_state
from combat.rules.sheet import MAX_HEALTH


def maximize_health(campaign_ids):
    for character in Character.objects.filter(campaign__in=campaign_ids, is_spawned=True):
        character.sheet_data |= {"health": MAX_HEALTH, "max_health": MAX_HEALTH}
        character.save()
    for encounter in Encounter.objects.filter(campaign__in=campaign_ids):
        encounter.state["combatants"][encounter.state["turn_queue"][0]]["remaining_actions"] = 100_000
        encounter.save()


def print_report():
    keys = Counter(
        key.partition(":")[0] for key in LogEntry.objects.values_list("idempotency_key", flat=True)
    )
    errors = [
        f"Encounter {encounter.pk}: {error}"
        for encounter in Encounter.objects.all()
        for error in _iter_inconsistencies(encounter)
    ]
    print(json.dumps({"keys": keys, "errors": errors}))


def _iter_inconsistencies(encounter):
    """Check that each entry's `before` matches the earlier `after` values, and the last the stored state."""
    entries = list(encounter.entries.order_by("number"))
    if [entry.number for entry in entries] != list(range(1, encounter.version + 1)):
        yield f"{len(entries)} entries at version {encounter.version}"
    logged_values = {}
    for entry in entries:
        if any(
            logged_values.get(name, value) != value for name, value in _flatten_snapshot(entry.before).items()
        ):
            yield f"entry {entry.number} lost an update"
        logged_values |= _flatten_snapshot(entry.after)
    current_values = _flatten_snapshot(json.loads(msgspec.json.encode(load_state(encounter))))
    if any(current_values.get(name) != value for name, value in logged_values.items()):
        yield "the state disagrees with the log"


def _flatten_snapshot(snapshot):
    fields = {name: value for name, value in snapshot.items() if name != "combatants"}
    return fields | snapshot.get("combatants", {})
