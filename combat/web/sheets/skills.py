"""The skills of a Pool sheet, selected from those that weapons use."""

from typing import Any

from django import forms

from combat.campaigns.models import Campaign
from combat.characters.available_items import get_available_items
from combat.rules.d6.sheet import D6Sheet, matches_skill
from combat.rules.sheet import Sheet


class SkillsField(forms.MultipleChoiceField):
    """A checkbox for each weapon skill. A stored skill that no weapon uses is kept and flagged."""

    widget = forms.CheckboxSelectMultiple

    def __init__(self, campaign: Campaign, sheet: D6Sheet) -> None:
        weapon_skills = list_weapon_skills(campaign, sheet)
        unused_skills = _exclude_matching(sheet.skills, weapon_skills)
        skills = {*sheet.skills, *(skill for skill in weapon_skills if not sheet.is_skilled_in(skill))}
        super().__init__(
            label="Skills",
            help_text="Each adds a die with the weapons that use it."
            if skills
            else "The campaign’s armouries have no weapons, so there are no skills to choose.",
            choices=[
                (skill, f"{skill} (no weapon uses it)" if skill in unused_skills else skill)
                for skill in sorted(skills, key=str.casefold)
            ],
            initial=sheet.skills,
            required=False,
        )

    def clean(self, value: Any) -> list[str]:
        """Keep the stored order, so that an unchanged selection is not an edit."""
        selected = super().clean(value)
        kept = [skill for skill in self.initial if skill in selected]
        return kept + [skill for skill in dict.fromkeys(selected) if skill not in kept]


def list_weapon_skills(campaign: Campaign, sheet: D6Sheet) -> list[str]:
    """Return the skills of the weapons in the armouries of `campaign` and on `sheet`, ignoring case."""
    weapons = get_available_items(campaign).filter(kind="weapon").order_by()
    skills = {
        *map(str, weapons.values_list("data__skill", flat=True).distinct()),
        *(weapon.profile.skill for weapon in sheet.weapons),
    }
    return list({skill.casefold(): skill for skill in sorted(skills, reverse=True)}.values())


def list_unused_skills(campaign: Campaign, sheet: Sheet) -> list[str]:
    """Return the skills of `sheet` that add a die with no available or carried weapon."""
    if not (isinstance(sheet, D6Sheet) and sheet.skills):
        return []
    return _exclude_matching(sheet.skills, list_weapon_skills(campaign, sheet))


def _exclude_matching(entries: list[str], skills: list[str]) -> list[str]:
    return [entry for entry in entries if not any(matches_skill(entry, skill) for skill in skills)]
