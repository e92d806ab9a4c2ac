from django import forms

EXTENSION = ".gunfight"


class ImportForm(forms.Form):
    file = forms.FileField(label="Campaign file", help_text=f"Its name ends in {EXTENSION}.")
