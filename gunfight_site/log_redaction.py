import logging
import re

# %2F matches a URL inside a query string. The lookahead excludes source file paths in tracebacks.
SECRET_URL_PATTERN = re.compile(
    r"""((?:/|%2F)(?:join|seat|screen|cogm|setup)(?:/+|%2F))(?!\w+\.(?:py|html)\b)[^\s/'"]+""", re.IGNORECASE
)


class RedactingFormatter(logging.Formatter):
    """Replace the token of each secret URL with `[secret]`, in messages and tracebacks."""

    def format(self, record: logging.LogRecord) -> str:
        return SECRET_URL_PATTERN.sub(r"\1[secret]", super().format(record))
