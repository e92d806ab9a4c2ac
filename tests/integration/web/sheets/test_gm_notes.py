import pytest

SECRET = "Works for the Inquisition"

pytestmark = [
    pytest.mark.parametrize("system", ["d100", "d6"]),
    pytest.mark.parametrize("is_running", [False, True]),
]


@pytest.fixture
def phone(encounter):
    encounter.campaign.player_access = "edit"
    encounter.campaign.save()
    return encounter.open_player_page("mara")


def test_editing_gm_notes_changes_nothing_that_players_receive(encounter, open_page, phone):
    viewers = phone, encounter.open_screen(), encounter.open_player_page("sister")
    expected = [viewer.poll() for viewer in viewers]
    assert SECRET in open_page("sheets:edit", "mara").press("Save", {"gm_notes": SECRET}).get_text()
    assert [viewer.poll() for viewer in viewers] == expected


def test_player_can_neither_read_nor_erase_gm_notes(open_page, phone, get_sheet):
    stale_page = open_page("sheets:edit", "mara", client=phone.client)
    open_page("sheets:edit", "mara").press("Save", {"gm_notes": SECRET, "conditions": "Limping"})
    stale_page.press("Save", {"notes": "Mine", "gm_notes": ""})
    assert (get_sheet("mara").notes, get_sheet("mara").gm_notes) == ("Mine", SECRET)
    phone.load().poll()
    pages = [
        str(open_page(name, "mara", client=phone.client).soup)
        for name in ("sheets:detail", "sheets:edit", "sheets:inventory")
    ]
    for html in (*pages, *phone.received):
        assert not [text for text in (SECRET, "gm_notes", "gm notes", "GM’s notes") if text in html]
