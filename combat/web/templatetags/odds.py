from django import template

from combat.rules.formatting import format_percent
from combat.web.presenters.odds import Histogram

register = template.Library()
register.filter("percent", format_percent)


@register.filter(name="histogram")
def build_histogram(amounts: list[float]) -> Histogram:
    return Histogram.from_amounts(amounts)
