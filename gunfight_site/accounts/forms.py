from typing import Any

from django.contrib.auth.forms import UserCreationForm

from gunfight_site.accounts.models import User


class SignUpForm(UserCreationForm[User]):
    """Create an account, or convert the guest passed as `instance` into one."""

    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Letters, digits and @ . + - _"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.clear()
        self.instance.guest_until = None
        self.fields["username"].widget.attrs["autocomplete"] = "username"
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""
