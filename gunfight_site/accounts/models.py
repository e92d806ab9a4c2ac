from datetime import timedelta

from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models
from django.utils import timezone

# Measured from creation, for a guest who sends only GET requests during the first day.
UNUSED_GUEST_LIFETIME = timedelta(days=7)
# Measured from the latest use, for every other guest.
GUEST_LIFETIME = timedelta(days=366)
RENEWAL_INTERVAL = timedelta(days=1)


class User(AbstractUser):
    """A GM, a curator or an admin. Players need no account."""

    guest_until = models.DateTimeField(
        null=True,
        blank=True,
        db_index=True,
        help_text="Set for a guest: a passwordless user made for a demo, deleted after this time.",
    )

    def __str__(self) -> str:
        return "Guest" if self.is_guest else self.username

    @property
    def is_guest(self) -> bool:
        return self.guest_until is not None

    def record_use(self, *, is_interaction: bool) -> None:
        """Keep a guest for at least `GUEST_LIFETIME` from now, with one write per `RENEWAL_INTERVAL`.

        Within that interval of the guest's creation, only a request with `is_interaction` counts.
        """
        now = timezone.now()
        if self.guest_until is None or self.guest_until >= now + GUEST_LIFETIME:
            return
        if is_interaction or self.date_joined < now - RENEWAL_INTERVAL:
            self.guest_until = now + GUEST_LIFETIME + RENEWAL_INTERVAL
            # The filter excludes a user who has signed up, or whose purge has begun, since being read.
            guests = User.objects.filter(pk=self.pk, is_active=True).exclude(guest_until=None)
            guests.update(guest_until=self.guest_until)


class SitePolicy(models.Model):
    """Whether sign-up and anonymous demos are enabled. At most one row; the defaults apply without it."""

    signup_open = models.BooleanField(
        "anyone may sign up", default=True, help_text="When this is off, only an admin can add accounts."
    )
    demos_open = models.BooleanField(
        "anyone may try a demo", default=True, help_text="When this is off, demos need an account."
    )

    class Meta:
        verbose_name_plural = "site policy"

    def __str__(self) -> str:
        return "Sign-up and demos"

    @classmethod
    def get_current(cls) -> SitePolicy:
        return cls.objects.first() or cls(pk=1)

    def allows_demo(self, user: User | AnonymousUser) -> bool:
        return self.demos_open or (isinstance(user, User) and not user.is_guest)
