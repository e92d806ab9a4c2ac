from playwright.sync_api import expect

from tests.support.stored_formats.make import DIRECTORY


def test_export_reports_a_missing_picture_without_a_reload(page, server):
    page.goto("/")
    page.get_by_role("button", name="Try a D6 demo").click()
    page.wait_for_url("**/encounters/**")
    existing_files = set(server.data_dir.glob("uploads/maps/*"))
    page.goto("/campaigns/import/")
    page.locator("input[type=file]").set_input_files(DIRECTORY / "format-1" / "d6.gunfight")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Settings").click()
    page.wait_for_url("**/settings/")
    for path in set(server.data_dir.glob("uploads/maps/*")) - existing_files:
        path.unlink()
    with page.expect_download():
        page.get_by_role("link", name="Export").click()
    expect(page.get_by_role("region", name="Messages")).to_contain_text("on the server: “Warehouse”")
    expect(page.get_by_role("progressbar")).to_have_count(0)
