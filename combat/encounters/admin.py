from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from combat.campaigns.admin import ReadOnlyAdmin
from combat.encounters.models import Encounter


@admin.register(Encounter)
class EncounterAdmin(ReadOnlyAdmin):
    list_display = ["name", "campaign", "status", "started_at"]
    list_filter = ["status"]
    list_select_related = ["campaign"]
    search_fields = ["name", "campaign__name"]
    fields = ["name", "campaign", "status", "started_at", "deleted_at", "version", "state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Encounter]:
        return super().get_queryset(request).defer("state")
