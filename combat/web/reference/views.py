"""The rules reference page, rendered with a campaign's house rules."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from combat.web.access import get_gm_or_player_or_404


@require_safe
def show_rules(request: HttpRequest, campaign_id: int) -> HttpResponse:
    viewer = get_gm_or_player_or_404(request, campaign_id)
    campaign = viewer.campaign
    # Render the text first: each `rule` tag appends its section to `contents`.
    contents: list[tuple[str, str]] = []
    templates = [f"reference/{campaign.system_key}.html", "reference/common.html"]
    text = render_to_string(templates, {"house_rules": campaign.house_rules, "contents": contents})
    context = {"campaign": campaign, "viewer": viewer, "contents": contents, "text": text}
    return render(request, "reference/rules.html", context)
