from armoury.statlines import Layout, Profile, StatlineSystem, layout
from armoury.statlines.dice import Dice


class Weapon(Profile, frozen=True, kw_only=True):
    damage: Dice


SYSTEM = StatlineSystem(
    "d20",
    "Duel (D20)",
    {
        "weapon": Layout(
            Weapon, (layout.WEAPON_NAME, layout.DAMAGE, layout.NOTES), summary_templates=("{damage}",)
        ),
        "armour": Layout(Profile, (layout.ARMOUR_NAME, layout.NOTES)),
        "ammunition": Layout(Profile, (layout.AMMUNITION_NAME, layout.NOTES)),
        "gear": Layout(Profile, (layout.GEAR_NAME, layout.NOTES)),
    },
)
