from django.urls import path

from combat.web.campaigns import armoury_views, views

app_name = "campaigns"

urlpatterns = [
    path("campaigns/", views.list_campaigns, name="list"),
    path("campaigns/<int:campaign_id>/", views.show_campaign, name="detail"),
    path("campaigns/<int:campaign_id>/rest/", views.rest_party, name="rest"),
    path("campaigns/<int:campaign_id>/settings/", views.edit_settings, name="settings"),
    path("campaigns/<int:campaign_id>/armouries/<int:pk>/", armoury_views.add_armoury, name="use_armoury"),
    path("campaigns/<int:campaign_id>/house-rules/", views.edit_house_rules, name="house_rules"),
]
