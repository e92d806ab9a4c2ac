import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
LAPTOP = {"viewport": {"width": 1366, "height": 768}}


class ChromiumNotFoundError(Exception):
    pass


def find_chromium(browser_type):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or browser_type.executable_path
    if not Path(path).exists():
        raise ChromiumNotFoundError(
            "No Chromium: put one on the PATH, or run `uv run playwright install chromium`."
        )
    return path


@contextmanager
def launch_chromium():
    """Yield a headless Chromium: the one on the PATH, or else Playwright's own."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(playwright.chromium)) as browser,
    ):
        yield browser
