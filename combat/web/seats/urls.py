from django.urls import include, path

from combat.web.seats import gm_views, player_views, recovery_views

app_name = "seats"

invitation_patterns = [
    path("", gm_views.show_invitation, name="invite"),
    path("players/", gm_views.list_players, name="players"),
    path("players/<int:seat_id>/free/", gm_views.free_seat, name="free"),
    path("players/<int:seat_id>/move/", gm_views.transfer_seat, name="transfer"),
    path("players/<int:seat_id>/give/", gm_views.assign_character, name="assign_character"),
    path("address/", gm_views.select_address, name="select_address"),
    path("requests/", recovery_views.list_requests, name="list_requests"),
    path("requests/<int:request_id>/approve/", recovery_views.approve_request, name="approve_request"),
    path("requests/<int:request_id>/decline/", recovery_views.decline_request, name="decline_request"),
    path("characters/<slug:key>/take-away/", gm_views.unassign_character, name="unassign_character"),
    path("links/<slug:which>/replace/", gm_views.replace_link, name="replace_link"),
    path("co-gms/<int:user_id>/remove/", gm_views.remove_co_gm, name="remove_co_gm"),
]
urlpatterns = [
    path("campaigns/<int:campaign_id>/invite/", include(invitation_patterns)),
    path(
        "play/<int:campaign_id>/characters/", player_views.claim_another_character, name="another_character"
    ),
    path("join/<slug:token>/", player_views.join_campaign, name="join"),
    path("seat/<slug:token>/", player_views.accept_transfer, name="accept_transfer"),
    path("screen/<slug:token>/", player_views.open_screen, name="screen"),
    path("cogm/<slug:token>/", player_views.accept_co_gm_invitation, name="co_gm"),
]
