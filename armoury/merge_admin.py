"""The three-way merge of `armoury.merge` for Django admin's change forms."""

from typing import Any

from django.contrib import admin
from django.db import connection
from django.http import HttpRequest

from armoury.merge import MergeFormMixin, lock_row


class MergeAdmin(admin.ModelAdmin[Any]):
    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        """In the transaction of a POST, lock the row and read it again."""
        instance = super().get_object(request, object_id, from_field)
        if instance is None or request.method != "POST" or not connection.in_atomic_block:
            return instance
        lock_row(self.model, instance.pk)
        return super().get_object(request, object_id, from_field)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form_class = super().get_form(request, obj, change=change, **kwargs)
        if obj is None or issubclass(form_class, MergeFormMixin):
            return form_class
        return type(form_class.__name__, (MergeFormMixin, form_class), {})
