"""Simulator views: start a job, poll its progress, cancel it and show its report."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from combat.analysis.variants import compute_input_hash
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.exceptions import UserError
from combat.simulation_jobs import runner
from combat.simulation_jobs.models import Simulation
from combat.web.access import get_encounter_or_404
from combat.web.fragments import render_form_page
from combat.web.presenters.simulation import list_changed_house_rules, list_sample_entries
from combat.web.simulator.forms import SimulationForm


@require_http_methods(["GET", "POST"])
@login_required
def show_simulator(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, _ = get_encounter_or_404(request, encounter_id)
    job = runner.get_latest_simulation(encounter)
    form = SimulationForm(request.POST if request.method == "POST" else None, load_state(encounter), job)
    if form.is_valid():
        try:
            values = form.cleaned_data
            runner.start_simulation(encounter, values["runs"], values["seed"], values["varied"])
        except UserError as error:
            form.add_error(None, str(error))
        else:
            return redirect("simulator:page", encounter.pk)
    return render_form_page(
        request, "simulator/page.html", _build_job_context(encounter, job) | {"form": form}
    )


@require_GET
def show_progress(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, _ = get_encounter_or_404(request, encounter_id)
    job = runner.get_latest_simulation(encounter)
    if job and job.is_busy:
        return render(request, "simulator/progress.html", {"encounter": encounter, "job": job})
    response = render(request, "simulator/job.html", _build_job_context(encounter, job))
    response["HX-Retarget"], response["HX-Reswap"] = "#simulation", "innerHTML"  # replaces the report too
    return response


@require_POST
def cancel_simulation(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, _ = get_encounter_or_404(request, encounter_id)
    runner.cancel_simulation(encounter)
    return redirect("simulator:page", encounter.pk)


@require_GET
def show_sample(request: HttpRequest, encounter_id: int) -> HttpResponse:
    job = runner.get_latest_simulation(get_encounter_or_404(request, encounter_id)[0])
    if not (job and job.report):
        raise Http404
    return render(
        request,
        "simulator/sample.html",
        {"report": job.report, "sample_entries": list_sample_entries(job.report)},
    )


def _build_job_context(encounter: Encounter, job: Simulation | None) -> dict[str, Any]:
    report = job.report if job else None
    house_rules = list_changed_house_rules(encounter.campaign.system, report) if report else []
    is_stale = report and report.input_hash != compute_input_hash(load_state(encounter))
    return {
        "encounter": encounter,
        "job": job,
        "report": report,
        "house_rules": house_rules,
        "is_stale": is_stale,
    }
