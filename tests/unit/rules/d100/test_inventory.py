from armoury.statlines.starter import load_starter_items
from combat.rules.commands.inventory import IssueItem


def test_player_selects_magazine_to_insert(create_duel):
    scenario = (
        create_duel().run_command("set_ammunition", loaded=1, spares="30, 12").run_command("reload", gm=False)
    )
    scenario.run_command("reload", gm=False, magazine="12")
    assert (scenario.get_weapon().loaded, sorted(scenario.get_weapon().spares)) == (12, [1, 30])


def test_single_action_reload_defaults_to_fullest_magazine(create_duel):
    scenario = create_duel("Beam carbine").run_command("set_ammunition", loaded=20, spares="5")
    assert scenario.run_command("reload").get_weapon().loaded == 20


def test_reload_progress_persists_across_other_actions(create_duel):
    scenario = (
        create_duel("Belt gun", turn={"actions": 9})
        .run_command("reload")
        .run_command("reload")
        .run_command("move")
        .run_command("reload")
    )
    assert "being reloaded" in scenario.build_option("fire").error
    assert scenario.run_command("reload").get_weapon().loaded == 100


def test_refill_requires_compatible_ammunition(create_duel):
    scenario = create_duel("Dock carbine", "Shell").run_command("set_ammunition", spares="0")
    assert "no loose Rifle round" in scenario.build_option("refill").error
    scenario.resolve(
        IssueItem.from_profile(
            "Hero", "ammunition", load_starter_items("d100")["Rifle round"].profile, quantity=5
        )
    )
    assert scenario.run_command("refill", gm=False).get_weapon().spares == [3]


def test_clear_jam_is_default_action_when_jammed(create_duel):
    scenario = create_duel().run_command("fire", mode="full", dice={"hit": [99]})
    assert scenario.list_action_tags()[0] == "clear_jam"
    assert not scenario.run_command("clear_jam", gm=False).get_weapon().jammed


def test_sheet_view_shows_encumbrance(create_duel):
    scenario = create_duel("Belt gun", "Wall rifle")
    view = scenario["Hero"].sheet.build_view(scenario.state.house_rules)
    assert (view.load.text, view.load_warning) == ("Encumbrance 135 of 100", "Overloaded: cannot sprint")


def test_armour_is_natural_armour_plus_best_worn_piece(create_duel):
    pieces = [item.profile for item in load_starter_items("d100").values() if item.kind == "armour"]
    sheet = create_duel(*(piece.name for piece in pieces), hero_fields={"natural_armour": {"torso": 1}})[
        "Hero"
    ].sheet
    assert sheet.get_armour_at("torso") == 1 + max(piece.torso for piece in pieces)
