"""Helpers that render events as the log lines shown to players."""

from combat.encounters import log
from combat.encounters.models import LogEntry
from combat.web.presenters.log import build_entry_view


def build_player_entry_view(events, before, after):
    entry = LogEntry(number=1)
    log.store_events(entry, events, before, after, is_private=False)
    return build_entry_view(entry, is_gm=False)


def list_player_lines(events, before, after):
    return build_player_entry_view(events, before, after).lines


def list_last_player_lines(scenario):
    return list_player_lines(scenario.events, scenario.previous_state, scenario.state)
