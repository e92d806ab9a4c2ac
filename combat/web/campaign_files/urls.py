from django.urls import path

from combat.web import progress
from combat.web.campaign_files import views

app_name = "campaign_files"

urlpatterns = [
    path("progress/<slug:token>/", progress.show_progress, name="progress"),
    path("campaigns/import/", views.upload_campaign, name="import"),
    path("campaigns/<int:campaign_id>/export/", views.download_campaign, name="export"),
]
