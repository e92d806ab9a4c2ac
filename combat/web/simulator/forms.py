from typing import Any

from crispy_forms.helper import FormHelper
from crispy_forms.layout import Div, Layout
from django import forms
from django.http import QueryDict

from combat.analysis.report import DEFAULT_RUNS, DEFAULT_SEED, MAX_RUNS, MAX_SEED
from combat.analysis.simulation import list_side_combatants
from combat.rules.state import EncounterState
from combat.simulation_jobs.models import Simulation


class SimulationForm(forms.Form):
    varied = forms.ChoiceField(
        label="Also try one more and one fewer",
        help_text="Adds a report without this enemy, and one with two of them.",
        required=False,
    )
    runs = forms.IntegerField(label="Fights", min_value=1, max_value=MAX_RUNS, initial=DEFAULT_RUNS)
    seed = forms.IntegerField(
        help_text="The same seed rolls the same dice.", min_value=0, max_value=MAX_SEED, initial=DEFAULT_SEED
    )

    def __init__(self, data: QueryDict | None, state: EncounterState, latest_job: Simulation | None) -> None:
        super().__init__(data)
        if latest_job:
            self.initial = {
                "runs": latest_job.runs,
                "seed": latest_job.seed,
                "varied": latest_job.varied_enemy_id,
            }
        enemy_field: Any = self.fields["varied"]
        enemy_field.choices = [
            ("", "Nobody"),
            *((enemy.id, enemy.name) for enemy in list_side_combatants(state, "enemy")),
        ]
        self.helper = FormHelper()
        self.helper.form_tag = False
        self.helper.layout = Layout(
            Div(Div("runs", css_class="col"), Div("seed", css_class="col"), "varied", css_class="row")
        )
