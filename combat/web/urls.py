from django.urls import include, path

urlpatterns = [
    path("", include("combat.web.campaigns.urls")),
    path("", include("combat.web.sheets.urls")),
    path("", include("combat.web.encounter_setup.urls")),
    path("", include("combat.web.play.urls")),
    path("", include("combat.web.seats.urls")),
    path("", include("combat.web.reference.urls")),
    path("", include("combat.web.campaign_files.urls")),
    path("", include("combat.web.trash.urls")),
    path("", include("combat.web.maps.urls")),
    path("", include("combat.web.odds.urls")),
    path("", include("combat.web.simulator.urls")),
    path("", include("combat.web.reports.urls")),
    path("armouries/", include("combat.web.armoury.urls")),
]
