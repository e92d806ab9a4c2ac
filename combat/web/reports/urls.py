from django.urls import path

from combat.web import access  # noqa: F401 (registers the `role` converter)
from combat.web.reports import views

app_name = "reports"

urlpatterns = [
    path("table/<role:role>/<int:encounter_id>/summary/", views.show_summary, name="summary"),
    path("table/<role:role>/<int:encounter_id>/log.md", views.download_markdown_log, name="markdown"),
    path("table/<role:role>/<int:encounter_id>/log.csv", views.download_csv_log, name="csv"),
]
