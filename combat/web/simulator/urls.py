from django.urls import path

from combat.web.simulator import views

app_name = "simulator"

urlpatterns = [
    path("encounters/<int:encounter_id>/simulate/", views.show_simulator, name="page"),
    path("encounters/<int:encounter_id>/simulate/progress/", views.show_progress, name="progress"),
    path("encounters/<int:encounter_id>/simulate/cancel/", views.cancel_simulation, name="cancel"),
    path("encounters/<int:encounter_id>/simulate/sample/", views.show_sample, name="sample"),
]
