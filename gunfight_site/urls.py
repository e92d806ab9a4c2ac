from django.contrib import admin
from django.urls import include, path

from gunfight_site import errors, views

urlpatterns = [
    path("", views.show_home, name="home"),
    path("demo/<key>/", views.start_demo, name="demo"),
    path("health/", views.check_health, name="health"),
    path("favicon.ico", views.redirect_favicon, name="favicon"),
    path("admin/", admin.site.urls),
    path("", include("gunfight_site.accounts.urls")),
    path("", include("combat.web.urls")),
]

handler400 = errors.handle_bad_request
handler403 = errors.handle_forbidden
handler404 = errors.handle_not_found
handler500 = errors.handle_server_error
