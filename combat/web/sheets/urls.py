from django.urls import URLPattern, URLResolver, include, path

from combat.web.sheets import inventory_views, views

app_name = "sheets"

character_patterns = [
    path("", views.show_character, name="detail"),
    path("edit/", views.edit_character, name="edit"),
    path("copy/", views.copy_character, name="copy"),
    path("shelve/", views.set_archived, name="set_archived"),
    path("kit/", inventory_views.edit_inventory, name="inventory"),
    path("kit/<slug:name>/", inventory_views.run_sheet_command, name="command"),
]
campaign_patterns: list[URLPattern | URLResolver] = [
    path("", views.list_characters, name="list"),
    path("new/", views.create_character, name="create"),
    path("<slug:key>/", include(character_patterns)),
]
urlpatterns = [path("campaigns/<int:campaign_id>/characters/", include(campaign_patterns))]
