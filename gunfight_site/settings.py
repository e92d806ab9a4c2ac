"""Production settings that need no configuration. docs/hosting.md lists the environment variables."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.utils.csp import CSP

from gunfight_site import data_directory, network

# Lets annotations subscript Django's classes, as in ModelForm[Campaign].
django_stubs_ext.monkeypatch()

env = environ.Env()

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = data_directory.get_path()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
# Every temporary file goes here: it is on the data's file system, and `serve` empties it at start.
TEMPORARY_DIR = FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
TEMPORARY_DIR.mkdir(exist_ok=True)

DEBUG = env.bool("GUNFIGHT_DEBUG", False)
SECRET_KEY_FILE = DATA_DIR / "secret_key"
SECRET_KEY = env.str("GUNFIGHT_SECRET_KEY", "") or data_directory.read_or_create_secret_key(SECRET_KEY_FILE)

# Where other devices reach this server, with no trailing slash.
PUBLIC_URL: str | None = network.parse_origin(env.str("GUNFIGHT_PUBLIC_URL", ""))
LAN_URL: str | None = network.parse_origin(env.str("GUNFIGHT_LAN_URL", ""))
# Internal: `serve --lan` sets it, and invitations then offer this machine's current addresses.
LAN_PORT: int | None = env.int("GUNFIGHT_LAN_PORT", None)
CSRF_TRUSTED_ORIGINS = [url for url in (PUBLIC_URL, LAN_URL) if url]
ALLOWED_HOSTS = network.AllowedHosts(
    [
        *network.list_own_hosts(),
        *(str(urlsplit(url).hostname) for url in CSRF_TRUSTED_ORIGINS),
        *env.list("GUNFIGHT_ALLOWED_HOSTS", default=[]),
    ]
)
TRUSTED_PROXIES: list[str] = env.list("GUNFIGHT_TRUSTED_PROXIES", default=["127.0.0.1"])
CLIENT_TIMEOUT_SECONDS: float = env.float("GUNFIGHT_CLIENT_TIMEOUT", 30)

if PUBLIC_URL and PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "gunfight_site",
    "gunfight_site.accounts",
    "armoury",
    "combat.campaigns",
    "combat.characters",
    "combat.maps",
    "combat.encounters",
    "combat.simulation_jobs",
    "combat.web",
    "crispy_forms",
    "crispy_bootstrap5",
    "django_htmx",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "gunfight_site.middleware.TextGZipMiddleware",
    "gunfight_site.middleware.default_to_no_store",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "gunfight_site.limits.limit_requests",
    "gunfight_site.idempotency.IdempotencyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "gunfight_site.accounts.middleware.extend_guest_expiry",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "gunfight_site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
    {
        "NAME": "fragments",
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [ASSETS_DIR / "templates" / "fragments"],
        "OPTIONS": {"environment": "combat.web.fragments.create_environment"},
    },
]
CRISPY_ALLOWED_TEMPLATE_PACKS = ["bootstrap5"]
CRISPY_TEMPLATE_PACK = "bootstrap5"
CRISPY_FAIL_SILENTLY = False

database: dict[str, Any] = (
    env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / data_directory.SQLITE_FILE_NAME}
)
USES_SQLITE = database["ENGINE"] == "django.db.backends.sqlite3"
if USES_SQLITE:
    database["ENGINE"] = "gunfight_site.sqlite_backend"
    database["OPTIONS"] = {
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            # On macOS, fsync alone leaves the data in the drive's cache.
            "PRAGMA fullfsync=ON;"
            # A thread's page cache is invalidated by every other thread's write, so a large one is wasted.
            "PRAGMA cache_size=-256"
        ),
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
else:
    database["OPTIONS"] = {"connect_timeout": 5, **database.get("OPTIONS", {})}
DATABASES = {"default": {**database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

# Rate limits are counted here: in memory for SQLite's one process, and in the database for several.
RATELIMIT_ENABLE = env.bool("GUNFIGHT_RATE_LIMITS", True)
RATELIMIT_USE_CACHE = "rate_limits"
counter_backend = (
    "django.core.cache.backends.locmem.LocMemCache"
    if USES_SQLITE
    else "gunfight_site.counter_cache.AtomicDatabaseCache"
)
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "rate_limits": {
        "BACKEND": counter_backend,
        "LOCATION": "rate_limits",
        "TIMEOUT": 60 * 60,
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/campaigns/"
LOGOUT_REDIRECT_URL = "home"
SESSION_ENGINE = "combat.web.sessions"
SESSION_COOKIE_AGE = 365 * 24 * 60 * 60

# The encounter setup form sends five fields for each of 200 combatants, and one for each template.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2500

CSRF_FAILURE_VIEW = "gunfight_site.errors.handle_csrf_failure"
SECURE_REFERRER_POLICY = "same-origin"
SECURE_CSP = {
    "default-src": [CSP.SELF, CSP.NONCE],  # Only a page that uses `inline_static` has a nonce.
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Uploads have no URL of their own: only a view that checks permissions serves them.
MEDIA_ROOT = DATA_DIR / "uploads"
STORAGES = {
    "default": env.json("GUNFIGHT_STORAGE", {"BACKEND": "django.core.files.storage.FileSystemStorage"}),
    "staticfiles": {"BACKEND": "gunfight_site.static_files.StaticFilesStorage"},
}

LOG_REQUESTS = env.bool("GUNFIGHT_LOG_REQUESTS", False)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacted": {
            "()": "gunfight_site.log_redaction.RedactingFormatter",
            "fmt": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacted"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # 4xx responses, such as a rejected command or an unknown URL, are not logged.
        "django.request": {"level": "ERROR"},
        "uvicorn.access": {"level": "INFO"},
    },
}

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = env.str("GUNFIGHT_TIME_ZONE", "UTC")
