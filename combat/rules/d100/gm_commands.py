"""GM commands that edit D100 combatant status and ammunition."""

from combat.rules.commands import ammunition, gm
from combat.rules.commands.equipped_weapons import add_weapon_field
from combat.rules.d100.sheet import MAX_INSANITY, Weapon
from combat.rules.d100.state import PACES, D100Combatant, D100State, Pace
from combat.rules.form_schema import FormBuilder
from combat.rules.formatting import format_count
from combat.rules.sheet import LoadedWeapon, Sheet

MAX_RECHARGE_ROUNDS = 100


class D100AdjustCombatant(gm.AdjustCombatant[D100State, D100Combatant], kw_only=True, tag="adjust"):
    sheet_field_names = (*gm.AdjustCombatant.sheet_field_names, "insanity")
    combatant_field_names = (*gm.AdjustCombatant.combatant_field_names, "pace")

    pace: Pace | None = None
    insanity: int | None = None
    distracted: bool = False

    @classmethod
    def build_form(cls, state: D100State, combatant: D100Combatant, form: FormBuilder) -> bool:
        super().build_form(state, combatant, form)
        form.add_choice(
            "pace",
            "Pace",
            [(pace, pace.title()) for pace in PACES],
            combatant.pace,
            dependency_key=combatant.pace,
        )
        insanity = combatant.sheet.insanity
        form.add_integer(
            "insanity",
            "Insanity points",
            0,
            MAX_INSANITY,
            insanity,
            is_advanced=True,
            dependency_key=str(insanity),
        )
        if combatant.aim or combatant.rested_weapon_id or combatant.braced_weapon_id or combatant.overwatch:
            form.add_boolean("distracted", "Distracted: loses aim, rest, brace and overwatch")
        return True

    def apply_changes(self, combatant: D100Combatant) -> list[str]:
        changes = super().apply_changes(combatant)
        if self.distracted or not combatant.in_action:
            combatant.on_weapon_change()
        return [*changes, "distracted"] if self.distracted else changes


class D100SetAmmunition(
    ammunition.SetAmmunition[D100State, D100Combatant], kw_only=True, tag="set_ammunition"
):
    ready_round: int | None = None  # the first round in which a recharging weapon can fire

    @classmethod
    def build_form(cls, state: D100State, combatant: D100Combatant, form: FormBuilder) -> bool:
        weapons = [weapon for weapon in combatant.sheet.weapons if not weapon.profile.is_melee]
        if not weapons:
            return False
        weapon = add_weapon_field(form, weapons, always=True)
        if not weapon.recharges:
            ammunition.add_round_fields(form, combatant.sheet, weapon, spares=weapon.takes_magazines)
        elif state.status == "running":
            ready_round = _get_ready_round(state, combatant, weapon.id)
            form.add_integer(
                "ready_round",
                "Can fire from round",
                state.round,
                max(ready_round, state.round + MAX_RECHARGE_ROUNDS),
                ready_round,
                dependency_key=f"{weapon.id} {ready_round}",
            )
        form.add_boolean("jammed", "Jammed", weapon.jammed, dependency_key=f"{weapon.id} {weapon.jammed}")
        return True

    def apply_changes(self, sheet: Sheet, weapon: LoadedWeapon) -> list[str]:
        assert isinstance(weapon, Weapon)
        ends_reload = weapon.reload_progress and self.loaded and self.loaded != weapon.loaded
        keeps_spares = self.get_edited_spares(weapon) is None
        changes = super().apply_changes(sheet, weapon)
        if ends_reload:
            weapon.reload_progress = 0
            if weapon.takes_magazines and keeps_spares and weapon.spares:
                # The weapon has no magazine during a reload, so the closest spare becomes the loaded one.
                spare_rounds = min(weapon.spares, key=lambda rounds: abs(rounds - weapon.loaded))
                weapon.spares.remove(spare_rounds)
                changes.append(f"in place of a spare with {format_count(spare_rounds, 'round')}")
        return changes

    def apply_state_changes(self, state: D100State) -> list[str]:
        combatant = state.get_combatant(self.actor)
        previous_round = _get_ready_round(state, combatant, self.weapon)
        if self.ready_round is None or self.ready_round == previous_round:
            return []
        combatant.recharge_ready_rounds[self.weapon] = self.ready_round
        return [f"ready in round {previous_round} → {self.ready_round}"]


def _get_ready_round(state: D100State, combatant: D100Combatant, weapon_id: str) -> int:
    return max(state.round, combatant.recharge_ready_rounds.get(weapon_id, 0))
