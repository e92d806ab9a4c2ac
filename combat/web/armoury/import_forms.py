"""Forms for the upload and the confirmation of an import."""

from typing import Any

from django import forms
from django.http import QueryDict

from armoury import statlines
from armoury.models import Upload
from armoury.spreadsheets.import_plan import ImportPlan
from armoury.spreadsheets.plan_report import format_row_count
from armoury.spreadsheets.reading import read_document
from armoury.spreadsheets.rows import MAX_FILE_BYTES, MAX_ROWS, SpreadsheetError
from armoury.spreadsheets.table_detection import find_sections


class UploadForm(forms.Form):
    file = forms.FileField(
        required=False,
        help_text=f"CSV, TSV, XLSX, JSON or Markdown, up to {MAX_FILE_BYTES >> 20} MB and {MAX_ROWS:,} rows.",
    )
    pasted = forms.CharField(
        label="Or paste cells",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 8, "wrap": "off", "spellcheck": "false"}),
        help_text="Copy them from a spreadsheet with their headings, or paste a Markdown table.",
    )

    def __init__(self, upload: Upload, *args: Any) -> None:
        super().__init__(*args)
        self.upload = upload

    def clean(self) -> None:
        if self.errors:
            return
        file, pasted = self.cleaned_data["file"], self.cleaned_data["pasted"]
        if bool(file) == bool(pasted.strip()):
            raise forms.ValidationError("Choose a file or paste cells, one or the other.")
        self.upload.name = file.name if file else "Pasted cells"
        try:
            self.document = read_document(file.read(MAX_FILE_BYTES + 1) if file else pasted.encode())
            find_sections(self.document, statlines.SYSTEMS[self.upload.armoury.system])
        except SpreadsheetError as error:
            self.add_error("file" if file else "pasted", str(error))


class ConfirmForm(forms.Form):
    """Has a required checkbox for each of conversions, excluded rows and garbled text that `plan` has."""

    def __init__(self, plan: ImportPlan, data: QueryDict | None) -> None:
        super().__init__(data)
        if plan.conversion_count:
            label = f"Accept the conversions in {format_row_count(plan.conversion_count)}"
            self._add_confirmation_field("conversions", label)
        if plan.problem_count:
            self._add_confirmation_field(
                "skip", f"Leave out {format_row_count(plan.problem_count)} with problems"
            )
        if plan.is_text_garbled:
            self._add_confirmation_field("text", "The names under Encoding read correctly")

    def _add_confirmation_field(self, name: str, label: str) -> None:
        errors = {"required": "Tick this to go on, or correct it below."}
        self.fields[name] = forms.BooleanField(label=label, error_messages=errors)
