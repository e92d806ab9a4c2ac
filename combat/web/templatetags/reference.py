"""Template tags of the rules reference."""

from django import template
from django.template import Context
from django.utils.html import format_html

register = template.Library()


@register.simple_block_tag(takes_context=True, name="rule")
def render_rule_section(context: Context, content: str, anchor: str, title: str) -> str:
    """Render a section and append it to `contents`. `Modifier.rule` values link to `anchor`."""
    context["contents"].append((anchor, title))
    return format_html('<section id="{}"><h2>{}</h2>{}</section>', anchor, title, content)


@register.simple_block_tag(name="house_rule")
def render_house_rule(content: str) -> str:
    return format_html('<div class="house"><span class="badge accent">house rule</span> {}</div>', content)


@register.filter(name="signed")
def format_signed(amount: int) -> str:
    return f"{amount:+}".replace("-", "−") if amount else "0"
