"""A test client wrapper that parses pages and submits their forms as a browser does."""

from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext


class Page:
    def __init__(self, client, url, response=None):
        self.client, self.url = client, url
        response = response or client.get(url)
        while response.status_code == 302:
            self.url = response.url
            response = client.get(self.url)
        self.status, self.soup = response.status_code, BeautifulSoup(response.text, "html.parser")

    def get_text(self, selector="main"):
        return " ".join(" ".join(element.get_text(" ").split()) for element in self.soup.select(selector))

    def press(self, label, changes=None, *, within="main"):
        """Submit the form of the button named `label`. A None value in `changes` omits that field."""
        buttons = self.soup.select_one(within).select("button")
        button = next(
            element for element in buttons if label in (element.get_text().strip(), element.get("aria-label"))
        )
        form = button.find_parent("form")
        values = read_form_values(form) | (changes or {})
        if button.has_attr("name"):
            values[button["name"]] = button.get("value", "")
        action = button.get("formaction") or form.get("action", self.url)
        url = self.url.partition("?")[0] + action if action.startswith("?") else action
        form_data = {name: value for name, value in values.items() if value is not None}
        return Page(self.client, url, self.client.post(url, form_data))


def read_form_values(form):
    values = {}
    for field in form.select("input, select, textarea"):
        if field.name == "select":
            value = (field.select_one("[selected]") or field.option)["value"]
        elif field.name == "textarea":
            value = field.get_text().removeprefix("\n")
        elif field.get("type") in ("checkbox", "radio"):
            if not field.has_attr("checked"):
                continue
            value = field.get("value", "on")
        else:
            value = field.get("value", "")
        values.setdefault(field["name"], []).append(value)
    return values


def count_queries(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)
