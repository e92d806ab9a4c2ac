from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import GroupAdmin as DjangoGroupAdmin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from armoury.merge_admin import MergeAdmin
from armoury.permissions import CURATOR_GROUP_NAME
from gunfight_site.accounts.models import SitePolicy, User

admin.site.site_header = admin.site.site_title = "Gunfight admin"
admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(MergeAdmin, DjangoGroupAdmin):
    pass


@admin.register(User)
class UserAdmin(MergeAdmin, DjangoUserAdmin[User]):
    list_display = ["username", "is_curator", "is_staff", "last_login", "guest_until"]
    list_filter = [("guest_until", admin.EmptyFieldListFilter), "groups", "is_staff", "is_active"]
    actions = ["add_curators", "remove_curators"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        memberships = Group.objects.filter(name=CURATOR_GROUP_NAME, user=OuterRef("pk"))
        users: QuerySet[User] = super().get_queryset(request)
        return users.annotate(is_curator=Exists(memberships))

    @admin.display(boolean=True, description="Curator", ordering="is_curator")
    def is_curator(self, user: Any) -> bool:
        return bool(user.is_curator)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        curator_group = form.instance.groups.filter(name=CURATOR_GROUP_NAME)
        was_curator = curator_group.exists()
        super().save_related(request, form, formsets, change)
        if curator_group.exists() != was_curator:
            _update_staff_status(form.instance)

    @admin.action(description="Make selected users curators", permissions=["change"])
    def add_curators(self, request: HttpRequest, users: QuerySet[User]) -> None:
        group = Group.objects.get(name=CURATOR_GROUP_NAME)
        if users.exclude(guest_until=None).exists():
            messages.warning(request, "Guests were skipped: a curator needs an account.")
        accounts = list(users.filter(guest_until=None))
        for user in accounts:
            user.groups.add(group)
            _update_staff_status(user)
            self.log_change(request, user, "Made a curator.")
        messages.success(request, f"Curators added: {len(accounts)}.")

    @admin.action(description="Remove selected users from the curators", permissions=["change"])
    def remove_curators(self, request: HttpRequest, users: QuerySet[User]) -> None:
        group = Group.objects.get(name=CURATOR_GROUP_NAME)
        curators = list(users.filter(groups=group))
        for user in curators:
            user.groups.remove(group)
            _update_staff_status(user)
            self.log_change(request, user, "Removed from the curators.")
        messages.success(request, f"Curators removed: {len(curators)}.")


def _update_staff_status(user: User) -> None:
    """Set `is_staff`, which the admin site requires, to whether `user` has any permission to use there."""
    user.is_staff = (
        user.is_superuser
        or user.groups.filter(permissions__isnull=False).exists()
        or user.user_permissions.exists()
    )
    user.save(update_fields=["is_staff"])


@admin.register(SitePolicy)
class SitePolicyAdmin(MergeAdmin):
    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        policy, _created = SitePolicy.objects.get_or_create(pk=1)
        return redirect("admin:accounts_sitepolicy_change", policy.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: SitePolicy | None = None) -> bool:
        return False
