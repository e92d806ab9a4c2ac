from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

GEAR = "Gear,Enc.,Cost\nLamp,light,3\nRope,Light,#REF!\nAnvil,immense,9\nPeg,1,1,surplus\n"


class PreviewPage:
    """Submits the options form as a browser does, after each change."""

    def __init__(self, client, armoury, content):
        file = SimpleUploadedFile("table", content.encode() if isinstance(content, str) else content)
        self.client, self.path = client, client.post(f"/armouries/{armoury.pk}/import/", {"file": file}).url
        self.load({})

    def load(self, query):
        self.url = f"{self.path}?{urlencode(query)}"
        self.response = self.client.get(self.url)
        self.html = BeautifulSoup(self.response.text, "html.parser")
        self.text = " ".join(self.html.get_text().split())

    def set_field(self, label, value):
        controls = self.html.select("#import-options :is(select, input[name]:not([type=checkbox]))")
        query = {
            control["name"]: (control.select_one("[selected]") or control).get("value", "")
            for control in controls
        }
        assert len(query) == len(controls)
        control = self.html.find(id=self.html.find("label", string=label)["for"])
        self.load(query | {control["name"]: value})

    def confirm(self, *checkboxes):
        return self.client.post(self.url, dict.fromkeys(checkboxes, "on"))

    @property
    def bad_count(self):
        return self.response.context["plan"].counts["bad"]


@pytest.fixture
def open_preview(gm_client, own_armoury):
    return lambda content: PreviewPage(gm_client, own_armoury, content)


def get_gear(armoury):
    return {item.name: item.cells["Enc."] for item in armoury.items.filter(kind="gear")}


def test_values_and_cells_are_corrected_in_the_preview(open_preview, own_armoury):
    page = open_preview(GEAR)
    page.set_field("Cost in row 3", "4")
    page.set_field("Replace “light” in 2 rows", "2")
    page.set_field("Enc. in row 4", "still wrong")
    assert page.bad_count == 2
    page.set_field("Enc. in row 4", "90")
    page.set_field("Column 4 in row 5", "-")
    page.confirm()
    assert get_gear(own_armoury) == {"Lamp": "2", "Rope": "2", "Anvil": "90", "Peg": "1"}


def test_emptying_a_correction_undoes_it(open_preview):
    page = open_preview("Gear,Enc.\nLamp,light\nAnvil,immense")
    page.set_field("Replace every invalid Enc.", "5")
    assert page.bad_count == 0
    page.set_field("Every invalid Enc. becomes", "")
    assert page.bad_count == 2


def test_kind_is_asked_and_a_missing_column_takes_one_value(open_preview, own_armoury):
    page = open_preview("Name,Notes\nLamp,Brass\nRope,Hemp")
    assert page.confirm("skip").status_code == 422
    page.set_field("This table holds", "gear")
    assert "Default: 0" in page.text
    page.set_field("Enc. for all rows", "7")
    page.confirm()
    assert get_gear(own_armoury) == {"Lamp": "7", "Rope": "7"}


def test_header_row_can_be_removed(open_preview, own_armoury):
    page = open_preview("Lamp,none\nRope,3")
    page.set_field("Header row", "0")
    page.set_field("This table holds", "gear")
    page.confirm()
    assert set(get_gear(own_armoury)) == {"Lamp", "Rope"}


def test_table_can_be_left_out(open_preview, own_armoury):
    page = open_preview("Name,Notes\nOdds,Ends\n\nGear,Enc.\nLamp,2")
    page.set_field("This table holds", "+nowhere")
    page.confirm()
    assert get_gear(own_armoury) == {"Lamp": "2"}


def test_encoding_can_be_selected_and_garbled_names_require_confirmation(open_preview, own_armoury):
    page = open_preview("Gear,Enc.\nФонарь,2".encode("cp1251"))
    assert "Ôîíàðü" in page.html.find(id="encoding").get_text()
    assert page.confirm().status_code == 422
    page.set_field("Read the text as", "cp1251")
    assert "Фонарь" in page.html.find(id="encoding").get_text()
    page.confirm()
    assert get_gear(own_armoury) == {"Фонарь": "2"}


def test_retired_item_is_marked(open_preview, own_armoury):
    own_armoury.items.filter(name="Quay pistol").update(retired=True)
    page = open_preview("Weapon,Damage\nQuay pistol,3d6\nCoil lance,3d6")
    assert ["Retired" in row.get_text() for row in page.html.select("#rows li")] == [True, False]


def test_page_size_is_bounded_when_every_row_is_bad(open_preview):
    page = open_preview("Gear,Enc.\n" + "".join(f"Box {number},heavy {number}\n" for number in range(2000)))
    assert "Enc.: 2,000 rows" in page.text
    assert len(page.html.select("#import-options input")) < 120


@pytest.mark.parametrize(
    "query",
    [
        {"t0": "vehicle", "t0-header": "²", "page": "x", "edit": "9~9", "encoding": "rot13"},
        {"t0-header": "5", "t0-gear~cell~99~2": "1", "t0-gear~other~Enc.~": "1", "t0-gear~": "1"},
    ],
)
def test_invalid_parameters_are_ignored(open_preview, query):
    page = open_preview(GEAR)
    page.load(query)
    assert page.bad_count == 4
