from django.urls import path

from combat.web.reference import views

app_name = "reference"
urlpatterns = [path("campaigns/<int:campaign_id>/rules/", views.show_rules, name="rules")]
