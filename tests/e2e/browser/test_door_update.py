from playwright.sync_api import expect

from tests.e2e.browser.test_map import click_on_map, open_gm_and_phone


def test_pushed_door_is_redrawn_on_a_phone(new_page):
    gm, phone = open_gm_and_phone(new_page, "D100")
    outlines = {
        door.get_attribute("id"): door.locator(".leaf").get_attribute("d")
        for door in phone.locator("#map-terrain .door").all()
    }
    with gm.expect_request(lambda request: request.method == "POST") as posted:
        click_on_map(gm, (39, 14))
    door_id = f"map-door-{posted.value.post_data_json['shape']}"
    leaf = phone.locator(f"#{door_id} .leaf")
    expect(leaf).not_to_have_attribute("d", outlines[door_id])
    assert leaf.evaluate("path => path.getTotalLength()") > 0  # defined only in the SVG namespace
