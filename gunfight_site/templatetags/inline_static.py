"""A tag that embeds a static file or bundle in the page, which saves a round trip before the first paint."""

from functools import cache
from pathlib import Path

from django import template
from django.contrib.staticfiles import finders
from django.middleware.csp import get_nonce
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from gunfight_site.static_files import BUNDLES

register = template.Library()
ELEMENT_NAMES = {".css": "style", ".js": "script"}


@register.simple_tag(takes_context=True)
def inline_static(context: template.RequestContext, name: str) -> SafeString:
    """Return a <style> or <script> element with the content of `name` and the response's CSP nonce."""
    return format_html(
        '<{element_name} nonce="{nonce}">{content}</{element_name}>',
        element_name=ELEMENT_NAMES[Path(name).suffix],
        nonce=get_nonce(context.request),
        content=_read_sources(name),
    )


@cache
def _read_sources(name: str) -> SafeString:
    paths = [Path(str(finders.find(source_name))) for source_name in BUNDLES.get(name, [name])]
    return mark_safe("\n".join(path.read_text(encoding="utf-8") for path in paths))
