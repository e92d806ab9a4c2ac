"""Encounter setup forms. Each has an `apply(writer)` method that saves its cleaned data."""

from typing import Any, get_args

from django import forms
from django.http import QueryDict
from msgspec.structs import replace

from armoury.merge import MergeFormMixin, ThreeWayMerge
from combat.campaigns.models import MAX_NAME_LENGTH, Campaign
from combat.characters.models import Character
from combat.encounters.models import Encounter
from combat.encounters.participants import build_new_combatant, spawn_from_template
from combat.encounters.writer import EncounterWriter
from combat.rules.commands.inventory import EditSheet
from combat.rules.commands.map_commands import SetRange
from combat.rules.commands.participants import AddCombatants, RemoveCombatant
from combat.rules.commands.turns import StartEncounter
from combat.rules.sheet import MAX_HEALTH
from combat.rules.state import MAX_COMBATANTS, MAX_DISTANCE, Combatant, EncounterState, Side

SIDE_CHOICES = [(side, side.title()) for side in get_args(Side)]
MAX_SPAWNED_CHOICES = 24
SIDE_FLAGS = {
    "party-surprised": "New party members start surprised",
    "enemy-surprised": "New enemies start surprised",
    "enemy-hidden": "New enemies start hidden",
}


class NotesForm(forms.ModelForm[Encounter]):
    class Meta:
        model = Encounter
        fields = ["name", "notes"]
        widgets = {"notes": forms.Textarea({"rows": 3})}
        help_texts = {"notes": "Only GMs can read these. Players see the name once the fight starts."}

    def __init__(self, data: QueryDict | None, encounter: Encounter) -> None:
        super().__init__(data, initial={"name": encounter.name, "notes": encounter.notes})

    def apply(self, writer: EncounterWriter) -> None:
        Encounter.objects.filter(pk=writer.encounter.pk).update(**self.cleaned_data)


class StandaloneNotesForm(MergeFormMixin, NotesForm):
    """A `NotesForm` with its own three-way merge, for the notes page."""


class RangeForm(forms.Form):
    def __init__(self, data: QueryDict | None, state: EncounterState) -> None:
        super().__init__(data)
        if state.board is None:
            self.fields["distance"] = forms.FloatField(
                label=f"Opening range ({state.unit})",
                min_value=0,
                max_value=MAX_DISTANCE,
                initial=f"{state.opening_range:g}",
            )

    def apply(self, writer: EncounterWriter) -> None:
        if self.cleaned_data.get("distance") not in (None, writer.state.opening_range):
            writer.execute(SetRange(distance=self.cleaned_data["distance"]))


class StartForm(forms.Form):
    """Options for the turn order tiebreak: manual dice, and a modifier to one combatant's roll."""

    typed = forms.BooleanField(label="Real dice", required=False)
    actor = forms.ChoiceField()
    bonus = forms.IntegerField(label="Amount", min_value=-100, max_value=100, required=False)
    bonus_label = forms.CharField(label="Reason", max_length=60, required=False)

    def __init__(self, data: QueryDict | None, state: EncounterState) -> None:
        super().__init__(data, prefix="roll-off")
        choices = [("", "Nobody"), *((key, state.get_combatant(key).name) for key in state.turn_order)]
        self.fields["actor"] = forms.ChoiceField(label="Modifier for", choices=choices, required=False)

    def apply(self, writer: EncounterWriter) -> None:
        values = {name: value for name, value in self.cleaned_data.items() if value}
        use_manual_dice = values.pop("typed", False)
        writer.execute(StartEncounter(**values), use_manual_dice=use_manual_dice)


class CombatantForm(forms.Form):
    """One combatant's row on the setup page. Clearing `stays` removes the combatant."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)
    stays = forms.BooleanField(required=False)
    side = forms.ChoiceField(choices=SIDE_CHOICES)
    hidden = forms.BooleanField(required=False)
    surprised = forms.BooleanField(required=False)

    def __init__(self, data: QueryDict | None, combatant: Combatant) -> None:
        initial = {name: getattr(combatant, name) for name in ("name", "side", "hidden", "surprised")}
        super().__init__(data, prefix=combatant.id, initial=initial | {"stays": True})
        self.combatant = combatant
        self.fields["name"].disabled = self.fields["hidden"].disabled = combatant.role == "player"

    def apply(self, writer: EncounterWriter) -> None:
        combatant, values = self.combatant, self.cleaned_data
        if not values["stays"]:
            writer.execute(RemoveCombatant(actor=combatant.id))
            return
        if values["name"] not in ("", combatant.name):
            writer.execute(EditSheet(actor=combatant.id, name=values["name"]))
        changes = {
            name: values[name]
            for name in ("side", "hidden", "surprised")
            if values[name] != getattr(combatant, name)
        }
        if changes:
            writer.execute(
                writer.viewer.campaign.system.decode_command(
                    {"do": "adjust", "actor": combatant.id} | changes
                )
            )


class CombatantFormSet:
    """One `CombatantForm` per combatant. A combatant with no row in `data` is left unchanged."""

    def __init__(self, data: QueryDict | None, state: EncounterState, merge: ThreeWayMerge) -> None:
        self.combatants = sorted(
            state.list_combatants(), key=lambda combatant: get_args(Side).index(combatant.side)
        )
        self.forms: dict[str, CombatantForm] = {}
        for combatant in self.combatants:
            form = CombatantForm(data if data and f"{combatant.id}-side" in data else None, combatant)
            merge.merge_form(form, label_prefix=f"{combatant.name}: ")
            if form.is_bound:
                self.forms[combatant.id] = form

    def is_valid(self) -> bool:
        return all(form.is_valid() for form in self.forms.values())

    def list_rows(self) -> list[dict[str, Any]]:
        """Return each row as plain values, because rendering widgets for 100 rows is too slow."""
        rows = []
        for combatant in self.combatants:
            row = {"combatant": combatant, "stays": True} | {
                name: getattr(combatant, name) for name in ("name", "side", "hidden", "surprised")
            }
            if form := self.forms.get(combatant.id):
                row |= {field.name: field.value() for field in form} | {"errors": form.errors}
            rows.append(row)
        return rows

    def apply(self, writer: EncounterWriter) -> None:
        for form in self.forms.values():
            form.apply(writer)

    @property
    def has_removals(self) -> bool:
        return not all(form.cleaned_data["stays"] for form in self.forms.values())


class AddCombatantsForm(forms.Form):
    """Adds existing characters, numbered copies of templates, and new scenery."""

    characters = forms.ModelMultipleChoiceField(
        Character.objects.none(),
        to_field_name="key",
        required=False,
        error_messages={"invalid_choice": "A selected character has since been archived or deleted."},
    )
    scenery = forms.CharField(label="New scenery", max_length=MAX_NAME_LENGTH, required=False)
    scenery_health = forms.IntegerField(
        label="Damage it can take", min_value=1, max_value=MAX_HEALTH, initial=10, required=False
    )
    side = forms.ChoiceField(
        label="They join as", choices=[("", "Their usual side"), *SIDE_CHOICES], required=False
    )
    hidden = forms.BooleanField(label="They start hidden", required=False)
    # Set by the setup page's per-side buttons, so that they also apply to the combatants added here.
    side_flags = forms.MultipleChoiceField(choices=SIDE_FLAGS.items(), required=False)

    def __init__(
        self, data: QueryDict | None, campaign: Campaign, state: EncounterState, search: str = ""
    ) -> None:
        super().__init__(data)
        self.campaign = campaign
        available_characters = campaign.characters.in_play()
        characters_field: Any = self.fields["characters"]
        characters_field.queryset = available_characters.filter(is_template=False)
        absent_characters = characters_field.queryset.exclude(key__in=state.combatants)
        self.campaign_characters = absent_characters.filter(is_spawned=False)
        self.spawned_characters = (
            absent_characters.filter(is_spawned=True)
            .matching_name(search)
            .order_by("-pk")[:MAX_SPAWNED_CHOICES]
        )
        self.templates = {
            f"copies-{template.key}": template for template in available_characters.filter(is_template=True)
        }
        for name, template in self.templates.items():
            self.fields[name] = forms.IntegerField(
                label=template.name, min_value=0, max_value=MAX_COMBATANTS, required=False
            )
        self.fields["scenery"].widget.attrs["autocomplete"] = "off"  # see new-combatants.js

    def list_template_rows(self) -> list[tuple[Character, forms.BoundField]]:
        return [(template, self[name]) for name, template in self.templates.items()]

    def clean(self) -> None:
        if sum(self.cleaned_data.get(name) or 0 for name in self.templates) > MAX_COMBATANTS:
            self.add_error(None, f"An encounter holds at most {MAX_COMBATANTS} combatants.")
        if self.cleaned_data.get("scenery") and not self.data.get("scenery_health"):
            self.add_error("scenery_health", "Enter the damage that the new scenery can take.")

    def apply(self, writer: EncounterWriter) -> bool:
        """Add the selected combatants, and return whether there were any."""
        values = self.cleaned_data
        characters = list(values["characters"])
        for name, template in self.templates.items():
            characters += spawn_from_template(template, values[name] or 0, writer.state)
        if values["scenery"]:
            characters.append(self._create_scenery(values["scenery"], values["scenery_health"]))
        new_combatants = [
            build_new_combatant(character, values["side"] or None, hidden=values["hidden"])
            for character in characters
        ]
        new_combatants = [
            replace(new_combatant, hidden=True)
            if f"{new_combatant.side}-hidden" in values["side_flags"]
            else new_combatant
            for new_combatant in new_combatants
        ]
        if new_combatants:
            writer.execute(AddCombatants(combatants=new_combatants))
        for new_combatant in new_combatants:
            if f"{new_combatant.side}-surprised" in values["side_flags"]:
                writer.execute(
                    self.campaign.system.decode_command(
                        {"do": "adjust", "actor": new_combatant.id, "surprised": True}
                    )
                )
        return bool(new_combatants)

    def _create_scenery(self, name: str, health: int) -> Character:
        sheet = self.campaign.system.sheet_type(health=health, max_health=health)
        scenery = Character.from_sheet(
            self.campaign, name, sheet, role=Character.Role.SCENERY, is_spawned=True
        )
        scenery.save()
        return scenery
