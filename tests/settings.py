"""The real settings, with a temporary data directory."""

import os
from tempfile import TemporaryDirectory

_data_dir = TemporaryDirectory(prefix="gunfight-tests-", ignore_cleanup_errors=True)
for _name in [name for name in os.environ if name.startswith("GUNFIGHT_")]:
    del os.environ[_name]
os.environ["GUNFIGHT_DATA_DIR"] = _data_dir.name
# The developer's DATABASE_URL is ignored; TEST_DATABASE_URL selects PostgreSQL.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from gunfight_site.settings import *  # noqa: E402, F403
from gunfight_site.settings import DATA_DIR, DATABASES, STORAGES  # noqa: E402

RATELIMIT_ENABLE = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
if not os.environ["DATABASE_URL"]:
    # On disk, so that threads share it as they do in the server.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
