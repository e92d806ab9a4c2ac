from django.urls import path

from combat.web.encounter_setup import views

app_name = "encounter_setup"

urlpatterns = [
    path("campaigns/<int:campaign_id>/encounters/new/", views.create_encounter, name="create"),
    path("encounters/<int:encounter_id>/prepare/", views.prepare_encounter, name="encounter"),
    path("encounters/<int:encounter_id>/prepare/add/", views.add_combatants, name="add"),
    path("encounters/<int:encounter_id>/prepare/notes/", views.edit_notes, name="notes"),
]
