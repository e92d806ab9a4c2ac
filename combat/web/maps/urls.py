from django.urls import path

from combat.web.maps import editor_views, encounter_views, views

app_name = "maps"

urlpatterns = [
    path("campaigns/<int:campaign_id>/maps/", views.list_maps, name="list"),
    path("campaigns/<int:campaign_id>/maps/<int:map_id>/", editor_views.edit_map, name="edit"),
    path(
        "campaigns/<int:campaign_id>/maps/<int:map_id>/preview/", editor_views.preview_stroke, name="preview"
    ),
    path("campaigns/<int:campaign_id>/maps/<int:map_id>/rename/", views.rename_map, name="rename"),
    path("campaigns/<int:campaign_id>/maps/<int:map_id>/delete/", views.delete_map, name="delete"),
    path("campaigns/<int:campaign_id>/pictures/<slug:key>/<slug:size>.webp", views.serve_image, name="image"),
    path("encounters/<int:encounter_id>/map/", encounter_views.choose_map, name="choose"),
    path("encounters/<int:encounter_id>/map/place/", encounter_views.place_token, name="place"),
    path("encounters/<int:encounter_id>/map/door/", encounter_views.toggle_door, name="door"),
]
