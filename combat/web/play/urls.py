from django.urls import path

from combat.web import access  # noqa: F401 (registers the `role` converter)
from combat.web.live.views import poll_updates
from combat.web.play import views

app_name = "play"

urlpatterns = [
    path("encounters/<int:encounter_id>/", views.show_encounter, name="encounter"),
    path("play/<int:campaign_id>/", views.show_player_page, name="phone"),
    path("play/<int:campaign_id>/manifest.json", views.show_manifest, name="manifest"),
    path("watch/<int:campaign_id>/", views.show_screen, name="screen"),
    path("table/<role:role>/<int:encounter_id>/panel/", views.show_panel, name="panel"),
    path("table/<role:role>/<int:encounter_id>/act/", views.submit_command, name="act"),
    path(
        "table/<role:role>/<int:encounter_id>/log/<slug:ref>/", views.list_older_entries, name="older_entries"
    ),
    path("poll/<role:role>/<int:campaign_id>/", poll_updates, name="poll"),
]
