from django.contrib.auth.views import LogoutView
from django.urls import path

from gunfight_site.accounts import views

urlpatterns = [
    path("accounts/", views.show_account, name="account"),
    path("accounts/login/", views.SignInView.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/signup/", views.sign_up, name="signup"),
    path("setup/<token>/", views.create_first_admin, name="first_admin"),
]
