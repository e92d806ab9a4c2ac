from django.urls import path

from combat.web.trash import views

app_name = "trash"

urlpatterns = [
    path("campaigns/trash/", views.show_trash, name="list"),
    path("campaigns/trash/<slug:kind>/<int:pk>/restore/", views.restore_item, name="restore"),
    path("campaigns/<int:campaign_id>/delete/", views.delete_campaign, name="delete_campaign"),
    path(
        "campaigns/<int:campaign_id>/characters/<slug:key>/delete/",
        views.delete_character,
        name="delete_character",
    ),
    path("encounters/<int:encounter_id>/delete/", views.delete_encounter, name="delete_encounter"),
]
