"""Charts of the armoury's weapons against range."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from combat.analysis.range_bands import RangeBandCalculator
from combat.web.armoury.access import get_armoury_or_404
from combat.web.armoury.search import ItemSearch
from combat.web.armoury.views import MAX_COMPARED_ITEMS
from combat.web.odds.charts import build_chart
from combat.web.odds.forms import RangeForm


@require_GET
def show_range_charts(request: HttpRequest, pk: int) -> HttpResponse:
    armoury = get_armoury_or_404(request, pk)
    weapons = [
        item for item in ItemSearch(armoury, request.GET).list_selected_items() if item.kind == "weapon"
    ][:MAX_COMPARED_ITEMS]
    if not weapons:
        raise Http404
    form = RangeForm(request, armoury)
    scenario = form.scenario
    campaign = scenario.shooter.campaign
    calculator_args = campaign.system, campaign.house_rules, scenario.shooter.sheet
    bands = [
        list(
            RangeBandCalculator(*calculator_args, item.profile, scenario.armour).iter_bands(
                use_best_plan=scenario.use_best_plan
            )
        )
        for item in weapons
    ]
    context = {
        "form": form,
        "campaign": campaign,
        "weapons": list(zip(weapons, bands, strict=True)),
        "shooter": scenario.shooter,
        "zero_hit_weapon_names": [
            item.name
            for item, weapon_bands in zip(weapons, bands, strict=True)
            if not any(band.odds.any_hit for band in weapon_bands)
        ],
        "unit": campaign.system.state_type.unit,
        "charts": [
            build_chart("Chance of a hit", bands, lambda odds: 100 * odds.any_hit, "%", min_y_limit=100),
            build_chart("Expected damage", bands, lambda odds: odds.mean_damage),
        ],
    }
    return render(request, "odds/ranges.html", context)
