from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from gunfight_site.accounts import first_admin, guests
from gunfight_site.accounts.forms import SignUpForm
from gunfight_site.accounts.models import SitePolicy, User


class SignInView(auth_views.LoginView):
    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        guest, user = guests.get_current_guest(self.request), form.get_user()
        if guest and guest != user:
            guests.transfer_guest_data(guest, user)
            messages.success(self.request, "Your guest campaigns and armouries now belong to this account.")
        return super().form_valid(form)


def sign_up(request: HttpRequest) -> HttpResponse:
    if isinstance(request.user, User) and not request.user.is_guest:
        return redirect(_get_next_url(request))
    if not SitePolicy.get_current().signup_open:
        raise PermissionDenied("Sign-up is closed. Ask this site’s admin for an account.")
    return _create_account(request, "accounts/signup.html", is_admin=False)


def create_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not first_admin.is_valid_token(token):
        raise Http404
    return _create_account(request, "accounts/first_admin.html", is_admin=True)


@login_required
def show_account(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not isinstance(user, User) or user.is_guest:
        return redirect("signup")
    form = PasswordChangeForm(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Password changed. Your other devices are signed out.")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


def _create_account(request: HttpRequest, template_name: str, *, is_admin: bool) -> HttpResponse:
    guest = guests.get_current_guest(request)
    form = SignUpForm(request.POST or None, instance=guest)
    if not form.is_valid():
        return render(request, template_name, {"form": form})
    form.instance.is_staff = form.instance.is_superuser = is_admin
    user = form.save()
    if guest:
        request.user = user
        update_session_auth_hash(request, user)
        messages.success(request, "Your account is ready, and your campaigns and armouries no longer expire.")
    else:
        login(request, user)
    return redirect(_get_next_url(request))


def _get_next_url(request: HttpRequest) -> str:
    url = request.GET.get("next", "")
    is_local = url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)
    return url if is_local else settings.LOGIN_REDIRECT_URL
