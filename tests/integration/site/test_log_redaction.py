import logging

import pytest

from gunfight_site.log_redaction import RedactingFormatter


def format_record(message, **fields):
    return RedactingFormatter().format(logging.makeLogRecord({"msg": message, **fields}))


@pytest.mark.parametrize("prefix", ["join", "seat", "screen", "cogm", "setup", "live/screen"])
@pytest.mark.parametrize(
    "line", ["GET /{prefix}/Zx-9_token/claim/ 200", "GET /login/?next=%2F{prefix}%2FZx-9_token%2F"]
)
def test_tokens_are_redacted(prefix, line):
    result = format_record(line.format(prefix=prefix.rpartition("/")[2] if "%" in line else prefix))
    assert "token" not in result
    assert "[secret]" in result


def test_tracebacks_are_redacted_but_keep_their_file_names():
    error = ValueError('File "combat/web/screen/views.py" failed on /join/Zx-9_token/')
    result = format_record("Failed", exc_info=(ValueError, error, None))
    assert 'File "combat/web/screen/views.py" failed on /join/[secret]/' in result
