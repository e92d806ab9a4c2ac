import pytest

from armoury.models import Item
from combat.campaigns.models import Campaign
from combat.encounters.writer import apply_character_command
from combat.rules.commands.inventory import EditSheet


def set_health(encounter, key, health):
    apply_character_command(encounter.gm, EditSheet(actor=key, changes={"health": health}))


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_create_equips_items_sets_full_health_and_is_idempotent(encounter, open_page, system):
    items = Item.objects.filter(armoury__system=system)
    weapon, armour = (items.filter(kind=kind)[0] for kind in ("weapon", "armour"))
    page = open_page("sheets:create")
    for _ in range(2):
        sheet_page = page.press(
            "Create", {"name": "<Ana>", "max_health": 30, "weapon": weapon.pk, "armour": armour.pk}
        )
    sheet = encounter.campaign.characters.party().get(name="<Ana>").sheet
    assert (sheet_page.get_text("h1"), sheet.health, sheet.held_weapon_ids) == (
        "<Ana>",
        30,
        [sheet.weapons[0].id],
    )
    assert [item.source_uid for item in sheet.iter_items()] == [weapon.uid, armour.uid]


@pytest.mark.parametrize(
    ("kind", "role", "is_template"), [("template", "npc", True), ("scenery", "scenery", False)]
)
def test_create_form_supports_templates_and_scenery(encounter, open_page, kind, role, is_template):
    next_page = open_page("sheets:create", query={"kind": kind}).press(
        "Create, then another", {"name": "Thing"}
    )
    assert next_page.get_text("h1") == "New character"
    assert encounter.campaign.characters.filter(name="Thing", role=role, is_template=is_template).exists()


@pytest.mark.parametrize("is_running", [False, True])
def test_stale_edit_form_preserves_concurrent_changes(encounter, open_page, get_sheet, is_running):
    page = open_page("sheets:edit", "mara")
    apply_character_command(encounter.gm, EditSheet(actor="mara", name="Mara Vane", changes={"health": 3}))
    page = page.press("Save", {"bs": 70, "natural_armour-head": 2, "abilities": ["Deadeye Shot"]})
    sheet = get_sheet("mara")
    assert (page.get_text("h1"), sheet.health, sheet.bs, sheet.natural_armour.head) == ("Mara Vane", 3, 70, 2)
    assert sheet.abilities == ["Deadeye Shot"]
    assert encounter.encounter.entries.filter(kind="action").count() == (2 if is_running else 0)


def test_health_follows_max_health_only_when_full(encounter, open_page, get_sheet):
    set_health(encounter, "sister", 3)
    for key in ("mara", "sister"):
        open_page("sheets:edit", key).press("Save", {"max_health": 40})
    assert (get_sheet("mara").health, get_sheet("sister").health) == (40, 3)
    assert (
        "more than full health" in open_page("sheets:edit", "mara").press("Save", {"health": 41}).get_text()
    )


def test_template_copy_has_full_health(encounter, open_page, get_sheet):
    set_health(encounter, "thug", 1)
    open_page("sheets:copy", "thug", query={"kind": "template"}).press("Make the copy", {"name": "Bruiser"})
    template = encounter.campaign.characters.get(name="Bruiser")
    assert (template.is_template, template.sheet.health_label, get_sheet("thug").health) == (
        True,
        "unhurt",
        1,
    )


def test_archived_character_leaves_party_and_can_be_restored(encounter, open_page):
    page = open_page("sheets:detail", "mara").press("Archive")
    assert "Mara" not in [character.name.split()[0] for character in encounter.campaign.characters.party()]
    assert (
        open_page("sheets:list", query={"shelf": "archived", "q": "voss"}).get_text(".entries b")
        == "Mara Voss"
    )
    page.press("Bring back")
    assert encounter.campaign.characters.party().count() == 2


@pytest.mark.parametrize("is_running", [True])
def test_archive_is_rejected_during_running_encounter(encounter, open_page, is_running):
    assert "out of “Test fight” first" in open_page("sheets:detail", "mara").press("Archive").get_text(
        "[role=alert]"
    )
    assert encounter.campaign.characters.party().count() == 2


def test_player_reads_only_own_sheet_and_edits_only_if_allowed(encounter, open_page, get_sheet):
    client = encounter.open_player_page("mara").client
    own_page = open_page("sheets:detail", "mara", client=client)
    assert "Dock carbine" in own_page.get_text()
    assert "Edit" not in own_page.get_text()
    assert {
        open_page(name, "mara", client=client).status for name in ("sheets:edit", "sheets:inventory")
    } == {403}
    Campaign.objects.update(player_access="edit")
    open_page("sheets:edit", "mara", client=client).press("Save", {"notes": "Owes Tam a drink"})
    assert get_sheet("mara").notes == "Owes Tam a drink"
    forbidden_pages = [
        ("sheets:detail", "sister"),
        ("sheets:edit", "thug"),
        ("sheets:inventory", "thug"),
        ("sheets:copy", "mara"),
        ("sheets:list",),
        ("sheets:create",),
    ]
    assert {open_page(*page, client=client).status for page in forbidden_pages} == {404}


def test_changing_player_to_npc_clears_seat(encounter, open_page):
    character = encounter.campaign.characters.get(key="mara").copy(
        "Turncoat", seat=encounter.campaign.seats.create()
    )
    character.save()
    assert "GM's character" in open_page("sheets:edit", character.key).press(
        "Save", {"kind": "npc"}
    ).get_text(".page-head")
    character.refresh_from_db()
    assert (character.role, character.seat) == ("npc", None)


def test_kind_change_is_rejected_while_in_encounter(encounter, open_page, get_sheet):
    page = open_page("sheets:edit", "mara").press("Save", {"kind": "template", "bs": 11})
    assert "before changing their kind" in page.get_text()
    assert (encounter.campaign.characters.get(key="mara").kind, get_sheet("mara").bs == 11) == (
        "player",
        False,
    )


def test_a_player_cannot_change_their_kind(encounter, open_page):
    Campaign.objects.update(player_access=Campaign.PlayerAccess.EDIT)
    client = encounter.open_player_page("mara").client
    encounter.encounter.delete()
    assert (
        open_page("sheets:edit", "mara", client=client).press("Save", {"kind": "npc"}).get_text("h1")
        == "Mara Voss"
    )
    assert encounter.campaign.characters.get(key="mara").kind == "player"
