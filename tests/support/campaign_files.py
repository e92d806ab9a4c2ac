import hashlib
import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from combat.campaign_files.exporting import export_campaign


def export_to_file(campaign):
    file = BytesIO()
    export_campaign(campaign.pk, file)
    file.seek(0)
    return file


def read_members(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zip_members(members, method=ZIP_DEFLATED):
    file = BytesIO()
    with ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    file.seek(0)
    return file


def zip_with_valid_digests(members, **manifest):
    """Return a campaign file of `members`, with the manifest's digests recomputed."""
    data_members = {name: content for name, content in members.items() if name != "manifest.json"}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in data_members.items()}
    manifest = json.loads(members["manifest.json"]) | {"sha256": digests} | manifest
    return zip_members(data_members | {"manifest.json": json.dumps(manifest)})


def decode_records(members, name):
    return [json.loads(line) for line in members[name].splitlines()]


def replace_value(members, name, path, value):
    """`path` leads from the member's list of records to the value to replace."""
    records = parent = decode_records(members, name)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return members | {name: "".join(f"{json.dumps(record)}\n" for record in records).encode()}
