import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible, sign_up
from tests.integration.armoury.test_hidden_cells import HIDDEN_PARTS, SECRET_WORKBOOK


def test_a_workbook_with_hidden_cells_is_previewed_imported_and_copied(page):
    open_preview(page, SECRET_WORKBOOK)
    notice = page.get_by_role("region", name="Hidden, so left out")
    expect(notice.get_by_role("listitem")).to_have_text(HIDDEN_PARTS)
    page.get_by_role("button", name="Import").dblclick()
    expect(page.get_by_text("Imported: 3 new")).to_be_visible()
    page.get_by_role("button", name="Make a copy").dblclick()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Dockside (copy)")
    page.goto("/armouries/")
    expect(page.get_by_role("link", name="Dockside")).to_have_count(2)


FOREIGN_TABLE = (
    "Wren pistol\t2d6\tfast\nHeron rifle\t5d6\tfast\nMagpie SMG\tspecial\tS/3/-\nOwl gun\t3d6\tjerky\n"
)


def open_preview(page, content):
    sign_up(page)
    page.goto("/armouries/new/")
    page.get_by_label("Name").fill("Dockside")
    page.get_by_label("Rule system").select_option("d100")
    page.get_by_role("button", name="Create armoury").click()
    page.get_by_role("link", name="Import").first.click()
    file = {"name": "guns", "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Preview").click()


@pytest.mark.parametrize("is_phone", [False, True])
def test_table_with_no_header_is_mapped_and_corrected(new_page, is_phone):
    page = new_page(phone=is_phone)
    open_preview(page, FOREIGN_TABLE.encode())
    counts = page.get_by_role("form", name="Confirm").get_by_role("status")
    expect(page.get_by_text("has no header row")).to_be_visible()
    page.get_by_label("This table holds").select_option("weapon")
    page.get_by_label("“Column 3”").select_option("Mode")
    expect(counts).to_contain_text("4 with problems")
    assert_accessible(page)
    page.get_by_label("Replace “fast” in 2 rows").fill("Semi-auto (3)")
    page.keyboard.press("Enter")
    expect(counts).to_contain_text("2 with problems")
    expect(page.get_by_label("Mode: “fast” becomes")).to_be_focused()
    page.get_by_label("Column 2 in row 3").fill("2d6")
    page.get_by_label("Column 3 in row 4").fill("Single")
    page.keyboard.press("Enter")
    expect(counts).to_contain_text("0 with problems")
    page.reload()
    page.get_by_role("link", name="Choose another table").click()
    page.go_back()
    expect(counts).to_contain_text("4 new")
    page.get_by_role("button", name="Edit row 1").click()
    page.get_by_label("Weapon in row 1").fill("Robin pistol")
    page.keyboard.press("Enter")
    expect(page.get_by_role("listitem").filter(has_text="Robin pistol")).to_have_count(1)
    assert_accessible(page)
    page.get_by_label("Accept the conversions").check()
    page.get_by_role("button", name="Import").dblclick()
    expect(page.get_by_text("Imported: 4 new")).to_be_visible()
    expect(page.get_by_role("row", name="Robin pistol")).to_contain_text("Semi-auto (3)")


def test_import_waits_for_a_correction_that_is_still_being_sent(page):
    open_preview(page, b"Gear,Enc.\nLamp,2\nRope,lots\n")
    page.get_by_label("Leave out 1 row").check()
    routes = []
    page.route("**/import/*/?*", lambda route: routes.append(route), times=1)
    page.get_by_label("Enc. in row 3").fill("4")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("The preview was still updating")).to_be_visible()
    routes[0].continue_()
    expect(page.get_by_label("Leave out 1 row")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported: 2 new")).to_be_visible()
