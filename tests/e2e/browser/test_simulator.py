import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible
from tests.e2e.browser.steps import open_demo


@pytest.mark.parametrize(("demo", "phone"), [("D100", False), ("D6", True)])
def test_a_guest_simulates_the_demo_to_its_report(new_page, demo, phone):
    page = new_page(phone)
    open_demo(page, demo)
    page.get_by_role("link", name="Simulate").click()
    page.get_by_label("Fights").fill("30")
    page.get_by_label("Also try one more and one fewer").select_option(label="Gunner")
    page.get_by_role("button", name="Run simulation").click()
    results = page.get_by_role("region", name="Simulation results")
    expect(results.get_by_role("rowheader", name="Party wins")).to_have_count(3, timeout=90_000)
    expect(results.get_by_role("heading", name="Without Gunner")).to_be_visible()
    results.get_by_text("Read a sample fight").click()
    expect(results.get_by_role("heading", name="Round 1", exact=True)).to_be_visible()
    assert_accessible(page)


def test_a_simulation_can_be_cancelled(page):
    open_demo(page, "D100")
    page.get_by_role("link", name="Simulate").click()
    page.get_by_label("Fights").fill("10000")
    page.get_by_role("button", name="Run simulation").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("You cancelled this simulation.")).to_be_visible()


def test_best_option_fills_the_form_and_the_summary_counts_the_shots(page):
    open_demo(page, "D100")
    page.get_by_role("link", name="Best option").click()
    expect(page.get_by_role("region", name="Best option")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Semi-auto 4").first.click()
    expect(page.get_by_label("Shots")).to_have_value("4")
    page.get_by_role("button", name="Fire", exact=True).click()
    expect(page.get_by_role("log")).to_contain_text("of 4 hit")
    page.get_by_role("link", name="Summary").click()
    expect(page.get_by_role("row", name="Mara Voss")).to_contain_text("of 4 rolls passed")
    assert_accessible(page)
