"""Sample spreadsheet data. Independent of Django, because the benchmarks import it."""

import io

import openpyxl

from armoury import statlines

HEADER = "Weapon,Type,Short,Medium,Long,Mode,Damage,Cap.,Ammo,Reload,Enc.,Notes"
WEAPONS = f"""{HEADER}
Quay pistol,Pistol,9,18,40,Single,2D6-1,12,Pistol round,2,14,
Müller carbine,Basic,15,45,90,"Single, Semi-auto (2/5), Full auto (9)",D8+2,24,Rifle round,2,31,
Deck sweeper,Basic,7,14,28,Semi-auto (2),3D6,(6),Shell,(2),33,Loud
Coil lance,Heavy,25,50,100,Single,2D10,(1),Integral,_3_,58,
"""
QUAY_PISTOL = dict(zip(HEADER.split(","), WEAPONS.splitlines()[1].split(","), strict=True))
CARBINE = {
    "Weapon": "Scout carbine",
    "Skill": "Rifles",
    "Range": "Far",
    "Damage": "D6+2",
    "Attributes": "2H, Ranged, SA, Reload 10",
    "Feed": "magazine",
}


def build_weapon_csv(count):
    rows = WEAPONS.splitlines()[1:]
    return "\n".join([HEADER, *(f"Mark {number} {rows[number % len(rows)]}" for number in range(count))])


def build_workbook(*sheets, edit=lambda workbook: None):
    workbook = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = workbook.create_sheet() if number else workbook.active
        for row in rows:
            sheet.append(row)
    edit(workbook)
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def build_weapon_form_data(**overrides):
    """Return the form data of `QUAY_PISTOL` with `overrides` applied."""
    columns = statlines.get_layout("d100", "weapon").columns
    return {column.field: QUAY_PISTOL.get(column.heading, "") for column in columns} | overrides
