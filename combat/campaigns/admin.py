"""Campaign admin, for finding a campaign or changing its owner. Tokens are never shown."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from armoury.merge_admin import MergeAdmin
from combat.campaigns.models import Campaign


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """For rows that only `EncounterWriter` may change. Deletion is allowed only as a cascade."""

    view_on_site = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(campaign__import_heartbeat_at=None)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        url_name = request.resolver_match.url_name if request.resolver_match else None
        is_own_page = (url_name or "").startswith(f"{self.opts.app_label}_{self.opts.model_name}_")
        return not is_own_page and super().has_delete_permission(request, obj)


@admin.register(Campaign)
class CampaignAdmin(MergeAdmin):
    list_display = ["name", "owner", "system_key", "created_at", "deleted_at"]
    list_filter = ["system_key"]
    list_select_related = ["owner"]
    search_fields = ["name", "owner__username"]
    raw_id_fields = ["owner", "co_gms"]
    readonly_fields = ["system_key", "house_rules_data", "created_at", "deleted_at"]
    fields = ["name", "owner", "co_gms", *readonly_fields]
    view_on_site = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Campaign, form: Any, change: bool) -> None:
        obj.save(update_fields=["name", "owner"])
