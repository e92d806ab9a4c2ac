"""Headlines, names and Markdown, as the GM reads them."""

import pytest
from markdown_it import MarkdownIt

from combat.encounters import log
from combat.encounters.models import LogEntry
from combat.rules.commands.inventory import EditSheet
from combat.rules.commands.turns import CloseEncounter
from combat.rules.d6.attack import Attack
from combat.rules.d100.attack import Fire
from combat.rules.d100.stance import Aim
from combat.rules.dice import Roll
from combat.rules.events import DamageEvent, RollEvent, TextEvent, create_base_modifier
from combat.web.fragments import render_fragment
from combat.web.presenters.log import LogEntryView, LogLineView, build_entry_view
from combat.web.reports.transcripts import format_markdown
from tests.integration.web.reports.test_reports import get_report, get_summary_rows
from tests.support.encounters import StoredEncounter
from tests.support.prepared_states import build_running_state


def build_roll(combatant_id, outcome, **fields):
    return RollEvent(combatant_id, "Roll", Roll([4], 6), 1, 0.5, [], outcome, outcome != "miss", **fields)


def build_damage(victim_id, attacker_id, amount):
    modifiers = [create_base_modifier("Damage", amount, "damage")]
    return DamageEvent(victim_id, attacker_id, None, modifiers, amount, [], amount, 1)


def build_view(events):
    state, entry = build_running_state("d6", ["Mara Voss", "Big Tam"], ["Thug"]), LogEntry()
    log.store_events(entry, events, state, state, is_private=False)
    return build_entry_view(entry, is_gm=True)


SHOT = [TextEvent("p0", "fires at", "e0", is_headline=True), build_roll("p0", "hit", target_id="e0")]
AMMO_CHECK = build_roll("p0", "failure", requires_stats=True)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([TextEvent("e0", "takes cover"), AMMO_CHECK], [("Thug takes cover", "")]),
        ([TextEvent("", "The fight is over."), AMMO_CHECK], [("The fight is over.", "")]),
        ([AMMO_CHECK], [("Roll by Mara Voss", "failure")]),
        ([TextEvent("p0", "braces"), build_roll("p0", "passed")], [("Mara Voss braces", "passed")]),
        ([build_roll("p0", "passed"), *SHOT], [("Mara Voss fires at Thug", "hit")]),
        (
            [*SHOT, build_damage("p1", "p0", 3), build_damage("e0", "p0", 5)],
            [("Mara Voss fires at Thug", "hit, 5 damage, 3 damage to Big Tam")],
        ),
        (
            [
                TextEvent("p0", "defends against", "e0"),
                build_roll("p0", "partial"),
                build_damage("p0", "e0", 2),
            ],
            [("Mara Voss defends against Thug", "partial, 2 damage")],
        ),
        (
            [
                *SHOT,
                TextEvent("e0", "fires at", "p1", is_headline=True),
                build_roll("e0", "miss", target_id="p1"),
            ],
            [("Mara Voss fires at Thug", "hit"), ("Thug fires at Big Tam", "miss")],
        ),
    ],
)
def test_headline_reports_only_its_own_result(db, events, expected):
    assert build_view(events).actions == expected


@pytest.mark.parametrize("fragment", ["play/entry", "play/result"])
def test_headline_is_rendered_once(db, fragment):
    view = build_view([TextEvent("p0", "reloads the Pistol", detail="8 of 8 loaded")])
    html = render_fragment(fragment, entry_view=view, rules_url="")
    assert (html.count("reloads the Pistol"), html.count("8 of 8 loaded")) == (1, 1)


def test_summary_counts_attacks_on_ammo_levels_but_not_ammo_checks(gm, server_rolls):
    encounter = StoredEncounter(gm, "d6", ["Mara Voss", "Gunner", "Thug"])
    server_rolls(attack=[4] * 20, damage=[1] * 20, armor=[6] * 20, test=[6] * 3)
    for _ in range(3):
        encounter.execute(Attack(actor="gunner", target="thug", automatic=False, out_of_turn=True))
    encounter.execute(CloseEncounter())
    assert "Ammo check" in get_report(encounter, "csv").text
    assert get_summary_rows(encounter)["Gunner"][4] == "3"


def test_renumbered_copies_have_their_current_names(gm):
    encounter = StoredEncounter(gm, "d100", ["Mara Voss", "Thug", "Enforcer"], hidden=["Thug", "Enforcer"])
    encounter.execute(EditSheet(actor="thug", name="Enforcer 1"))
    encounter.execute(EditSheet(actor="enforcer", name="Enforcer 2"))
    encounter.execute(Aim(actor="thug", target="mara", out_of_turn=True))
    encounter.execute(Fire(actor="enforcer", target="mara", out_of_turn=True))
    assert encounter.state.combatants["thug"].name == "Enforcer 2"
    page = encounter.open_gm_page().client.get(encounter.encounter.get_absolute_url())
    for text in (get_report(encounter, "markdown").text, page.text):
        assert "Enforcer 2 aims" in text
        assert "Enforcer 1 aims" not in text
        assert "Enforcer 1 was called Enforcer 2 while hidden" in text
    for name in ("markdown", "csv", "summary"):
        assert "Enforcer 2" not in get_report(encounter, name, "player").text


def render_markdown_tokens(text):
    entry = LogEntryView("", 1, "", False, False, [LogLineView("text", text)])
    markdown = format_markdown(text, [entry])
    return markdown, MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)


@pytest.mark.parametrize(
    "text",
    ["Pistol (3 of 5)", "Round 2. Go!", "Smith & Wesson #2", "a_b costs $5", "2 * 3 < 7 > [1] | C:\\x"],
)
def test_markdown_leaves_plain_text_unescaped(text):
    assert render_markdown_tokens(text)[0] == f"# {text}\n\n## Round 1\n\n- {text}\n"


@pytest.mark.parametrize(
    "text",
    [
        *(
            "1. a",
            "2) a",
            "- a",
            "+ a",
            "* a",
            "# a #",
            "> a",
            "---",
            "***",
            "```",
            "[a]: b",
            "a\\",
            "\\*a\\*",
        ),
        *("*a* **b** _c_ __d__", "`a` ~~b~~", "![a](b) [c](d)", "<b>a</b> <http://a.b>", "&amp; &#35;"),
    ],
)
def test_markdown_syntax_in_user_text_stays_text(text):
    inlines = [token for token in render_markdown_tokens(text)[1] if token.type == "inline"]
    actual = [[(child.type, child.content) for child in token.children] for token in inlines]
    assert actual == [[("text", text)], [("text", "Round 1")], [("text", text)]]
