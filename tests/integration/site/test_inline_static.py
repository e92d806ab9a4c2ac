"""Inlined static files carry the nonce of their response's Content-Security-Policy."""

import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.middleware.csp import ContentSecurityPolicyMiddleware
from django.template import RequestContext, Template

from gunfight_site.static_files import BUNDLES


def render_response(request, source):
    template = Template("{% load inline_static %}" + source)
    return ContentSecurityPolicyMiddleware(lambda _: HttpResponse(template.render(RequestContext(request))))(
        request
    )


@pytest.mark.parametrize(
    ("name", "element_name"),
    [("bundles/blocking.js", "script"), ("bundles/encounter.css", "style"), ("css/map.css", "style")],
)
def test_element_has_the_sources_and_the_nonce_of_the_policy(rf, name, element_name):
    response = render_response(rf.get("/"), f'{{% inline_static "{name}" %}}')
    [nonce] = re.findall(r"'nonce-([^']+)'", response["Content-Security-Policy"])
    assert response.text.startswith(f'<{element_name} nonce="{nonce}">')
    assert response.text.count(f"</{element_name}") == 1
    for source_name in BUNDLES.get(name, [name]):
        assert Path(finders.find(source_name)).read_text(encoding="utf-8") in response.text


def test_page_without_inlined_files_has_no_nonce(rf):
    assert "nonce" not in render_response(rf.get("/"), "")["Content-Security-Policy"]
