from django.urls import path

from combat.web.odds import views

app_name = "odds"

urlpatterns = [path("armouries/<int:pk>/odds/", views.show_range_charts, name="ranges")]
