from django.contrib import admin

from combat.campaigns.admin import ReadOnlyAdmin
from combat.characters.models import Character


@admin.register(Character)
class CharacterAdmin(ReadOnlyAdmin):
    list_display = ["name", "campaign", "role", "is_template", "archived"]
    list_filter = ["role", "is_template", "is_spawned", "archived"]
    list_select_related = ["campaign"]
    search_fields = ["name", "campaign__name"]
    fields = ["name", "campaign", "role", "is_template", "archived", "is_spawned", "deleted_at", "sheet_data"]
