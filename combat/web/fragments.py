"""Renders the Jinja templates in `templates/fragments`, which are faster than Django templates."""

from typing import Any, Self

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import linebreaksbr, pluralize
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString
from django_htmx.middleware import HtmxDetails
from jinja2 import Environment, StrictUndefined

from combat.rules.formatting import format_percent


def render_fragment(name: str, /, **context: Any) -> SafeString:
    return SafeString(render_to_string(f"{name}.jinja", context, using="fragments"))


class FragmentCollection(SafeString):
    """An element's HTML with that of its children by id, so that a diff can send only changed children."""

    children: dict[str, str]
    structure_hash: int  # of the children's ids and the HTML around them

    def __new__(cls, prefix: str, children: dict[str, str], suffix: str) -> Self:
        collection = super().__new__(cls, "".join((prefix, *children.values(), suffix)))
        collection.children, collection.structure_hash = children, hash((prefix, *children, suffix))
        return collection


def create_environment(**options: Any) -> Environment:
    options["undefined"] = StrictUndefined
    environment = Environment(**options, trim_blocks=True, lstrip_blocks=True)  # Django enables autoescaping
    environment.globals |= {"url": lambda name, *args: reverse(name, args=args)}
    environment.filters |= {"percent": format_percent, "pluralize": pluralize, "linebreaksbr": linebreaksbr}
    return environment


def render_form_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render `template`, with status 422 for a POST: a successful POST redirects instead."""
    return render(request, template, context, status=422 if request.method == "POST" else 200)


class HtmxRequest(HttpRequest):
    htmx: HtmxDetails
