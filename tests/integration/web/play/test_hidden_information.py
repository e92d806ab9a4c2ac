import pytest

from combat.rules.commands.gm import AddNote
from combat.rules.commands.inventory import EditSheet
from combat.rules.commands.turns import EndTurn
from combat.rules.d100.gm_commands import D100AdjustCombatant
from tests.support.encounters import StoredEncounter

SECRET_STRINGS = ["Zanzibar", "sharpshooter", "Marksman", "plotline", "whisper", "7717", "7713", "Gang plans"]


@pytest.fixture
def ambush(gm):
    """In turn order: Mara, the hidden Zanzibar, Sister Oyelle and a Thug."""
    stored_encounter = StoredEncounter(
        gm, "d100", ["Mara Voss", "Sharpshooter", "Sister Oyelle", "Thug"], hidden=["Sharpshooter"]
    )
    stored_encounter.execute(EditSheet(actor="sharpshooter", name="Zanzibar"))
    stored_encounter.execute(
        EditSheet(actor="thug", changes={"max_health": 7717, "health": 7713, "notes": "plotline"})
    )
    stored_encounter.encounter.notes = "Gang plans"
    stored_encounter.encounter.save(update_fields=["notes"])
    return stored_encounter


def test_secrets_are_absent_from_player_and_screen_responses(ambush, server_rolls):
    server_rolls(hit=[5, 5], damage=[1, 1, 1], free=[1, 1])
    page, player_page, screen = ambush.open_gm_page(), ambush.open_player_page("mara"), ambush.open_screen()
    page.open("add_note").send(text="whisper", private="on")
    page.open("roll_dice").send(reason="whisper", private="on")
    page.open("aim", actor="sharpshooter").send(target="mara")
    player_page.change(mode="full").change(mode="single").send()
    assert player_page.send(target="sharpshooter").get_text("#panel-error") == player_page.send(
        target="nobody"
    ).get_text("#panel-error")
    player_page.open("adjust", actor="thug").open("delay").press("end_turn")
    page.open("fire", actor="thug").send(target="mara").press("undo")
    for viewer in (player_page, screen):
        viewer.load().poll()
        assert [secret for secret in SECRET_STRINGS if secret in "".join(viewer.received)] == []
    assert "hurt" in screen.get_text("#row-thug")
    assert "Ballistic Skill 35" not in player_page.get_text("#log")
    assert all(secret in page.load().received[-1] for secret in ("Zanzibar", "whisper", "7717", "Gang plans"))


def test_hidden_turn_displays_next_visible_combatant(ambush):
    player_page = ambush.open_player_page("sister")
    ambush.execute(EndTurn(actor="mara"))
    assert ambush.state.active_combatant.id == "sharpshooter"
    update = player_page.poll()
    assert "Your turn" in update["fragments"]["turn"]
    ambush.open_gm_page().open("aim").send(target="mara").press("end_turn")
    assert player_page.poll(update["digest"]) is None


def test_player_action_during_hidden_turn_reorders_queue(ambush):
    ambush.execute(EndTurn(actor="mara"))
    assert ambush.open_player_page("sister").send().press("end_turn").status == 200
    assert ambush.state.turn_queue == ["sharpshooter", "thug"]


def test_firing_reveals_combatant_but_not_earlier_entries(ambush):
    ambush.open_gm_page().open("aim", actor="sharpshooter").send().open("fire", actor="sharpshooter").send()
    screen = ambush.open_screen()
    assert "Zanzibar" in screen.get_text("#order")
    assert "Zanzibar fires" in screen.get_text("#log")
    assert "aims" not in screen.get_text("#log")


def test_gm_can_make_enemy_stats_visible(ambush):
    ambush.execute(D100AdjustCombatant(actor="thug", stats_visible=True))
    screen = ambush.open_screen()
    assert "7713/7717" in screen.get_text("#row-thug")
    assert "plotline" not in screen.received[-1]


@pytest.mark.parametrize(
    "values",
    [
        {"do": "fire", "actor": "sister"},
        {"do": "fire", "actor": "thug"},
        {"do": "adjust", "actor": "mara", "health": "1"},
        {"do": "close"},
        {"do": "undo"},
    ],
)
def test_player_commands_only_own_character(ambush, values):
    expected_state = ambush.state
    assert ambush.open_player_page("mara").post(**values).status == 422
    assert ambush.open_screen().post(**values).status == 422
    assert ambush.state == expected_state


def test_player_cannot_set_gm_only_fields(ambush):
    player_page = ambush.open_player_page("mara").send(bonus="50", distance="1")
    assert "62% chance" in player_page.get_text("#result")
    assert ambush.open_player_page("sister").post(do="fire", actor="sister", out_of_turn="on").status == 422


def test_view_only_player_cannot_act(ambush):
    ambush.campaign.player_access = "view"
    ambush.campaign.save()
    player_page = ambush.open_player_page("mara")
    assert not player_page.soup.select("form.command")
    assert "GM takes the turns" in player_page.post(do="fire", actor="mara").get_text("#panel-error")


def test_out_of_sight_enemy_actions_send_no_update(ambush):
    ambush.execute(D100AdjustCombatant(actor="thug", out_of_sight=True))
    viewers = ambush.open_player_page("mara"), ambush.open_screen()
    digests = [viewer.poll()["digest"] for viewer in viewers]
    page = ambush.open_gm_page().open("move", actor="thug").send(pace="sprint", cover="heavy")
    page.open("test", actor="thug").send().open("adjust", actor="thug").send(health="1")
    assert "out of sight · in cover · sprinting" in page.load().get_text("#row-thug")
    assert [viewer.poll(digest) for viewer, digest in zip(viewers, digests, strict=True)] == [None, None]
    assert viewers[1].load().get_text("#row-thug").endswith("hurt out of sight")


def test_undo_redacts_note_and_reveal_for_players(ambush):
    page, player_page, screen = ambush.open_gm_page(), ambush.open_player_page("mara"), ambush.open_screen()
    ambush.execute(AddNote(text="whisper"))
    ambush.execute(D100AdjustCombatant(actor="sharpshooter", hidden=False))
    update = player_page.poll()
    assert "whisper" in repr(update)
    page.load().press("undo").press("undo")
    assert player_page.poll(update["digest"])["entries"].keys() == update["entries"].keys()
    for viewer, role in ((player_page, "player"), (screen, "screen")):
        reports = [
            f"/table/{role}/{ambush.encounter.pk}/{name}" for name in ("log.md", "log.csv", "summary/")
        ]
        responses = [repr(viewer.poll()), viewer.load().received[-1]]
        responses += [viewer.client.get(url).text for url in reports]
        assert [secret for secret in SECRET_STRINGS if secret in "".join(responses)] == []
        assert len(viewer.soup.select("#log article.undone")) == 2
    assert "whisper" in page.load().get_text("#log")
    page.press("redo")
    assert "whisper" in player_page.load().get_text("#log")


def test_private_manual_roll_is_hidden_and_does_not_block_player(ambush, server_rolls):
    server_rolls(hit=[95])
    page, player_page = ambush.open_gm_page(), ambush.open_player_page("mara")
    digest = player_page.poll()["digest"]
    page.open("test", actor="mara").send(private="on", typed="on")
    assert player_page.poll(digest) is None
    assert player_page.send().status == 200
    assert page.load().send("form.prompt", do="type_dice", faces="7").status == 200
    assert "Ballistic Skill test" in page.load().get_text("#log")
    assert "Ballistic Skill test" not in player_page.load().get_text("#log")
