"""The log as Markdown and as CSV."""

import csv
import io
import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from armoury.spreadsheets.escaping import needs_escape
from combat.rules.events import Modifier
from combat.web.presenters.log import LogEntryView, LogLineView

CSV_HEADINGS = ["Action", "Round", "Marks", "What", "Result", "Location", "Detail", "Dice", "Working"]
# Matches a character only in a position where Markdown could parse it as syntax.
_MARKDOWN_SYNTAX = re.compile(
    r"""
      [`~]                        # code, strikethrough
    | (?<![ ])\* | \*(?![ ])      # emphasis
    | (?<![^\W_])_ | _(?![^\W_])  # emphasis, which an underscore inside a word is not
    | \\(?![^\W_]|[ ])            # backslash escape
    | <(?![ ]) | &(?=\#?\w+;)     # HTML tag, entity
    | \](?=[(:\]]) | :(?=//)      # link, link definition, wiki link, bare URL
    | \$(?=.*\$)                  # math
    | ^[-+\#>\[|:]                # block marker, task marker, table delimiter row
    | (?<=[ ])\#(?=\#*$)          # closing sequence of a heading
    """,
    re.VERBOSE,
)
_ORDERED_LIST_MARKER = re.compile(r"^(\d+)([.)])(?= |$)")


def format_csv(entries: Iterable[LogEntryView]) -> str:
    """Return CSV text with one row per line of each entry."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(CSV_HEADINGS)
    # Most cells and breakdowns recur throughout a log.
    escape_cell, format_breakdown = cache(_escape_cell), cache(_format_breakdown)
    for entry_number, entry in enumerate(entries, 1):
        entry_cells = entry_number, entry.round, ", ".join(_list_flags(entry))
        for line in entry.lines:
            cells = (
                line.text,
                line.result,
                line.location,
                line.detail,
                _format_dice(line),
                format_breakdown(line.breakdown),
            )
            writer.writerow((*entry_cells, *map(escape_cell, cells)))
    return output.getvalue()


def format_markdown(title: str, entries: Iterable[LogEntryView]) -> str:
    lines = [f"# {_escape_markdown(title)}"]
    for round_number, round_entries in groupby(entries, lambda entry: entry.round):
        lines += ["", f"## Round {round_number}", ""]
        for entry in round_entries:
            for depth, line in enumerate(entry.lines):
                line_text = f"~~{_format_line(line)}~~" if entry.undone else _format_line(line)
                flags = "".join(f" *({flag})*" for flag in _list_flags(entry))
                lines.append(f"  - {line_text}" if depth else f"- {line_text}{flags}")
    return "\n".join(lines) + "\n"


def _format_line(line: LogLineView) -> str:
    result = ", ".join(filter(None, (line.result, line.location)))
    details = "; ".join(filter(None, (line.detail, _format_dice(line), _format_breakdown(line.breakdown))))
    return _escape_markdown(
        line.text + (f": {result}" if result else "") + (f" ({details})" if details else "")
    )


def _list_flags(entry: LogEntryView) -> list[str]:
    flags = ["undone"] if entry.undone else []
    if entry.has_manual_dice:
        flags.append("real dice")
    if entry.is_private:
        flags.append("GM only")
    return flags


def _format_dice(line: LogLineView) -> str:
    if not line.rolls:
        return ""
    return "; ".join(f"D{roll.sides}: {' '.join(map(str, roll.faces))}" for roll in line.rolls)


def _format_breakdown(breakdown: tuple[Modifier, ...]) -> str:
    return ", ".join(
        f"{term.label} {term.text}{' (house rule)' if term.is_house_rule else ''}" for term in breakdown
    )


def _escape_cell(cell: str) -> str:
    """Return `cell` with an apostrophe in front if a spreadsheet would evaluate it."""
    return f"'{cell}" if needs_escape(cell, column_index=1) else cell


def _escape_markdown(text: str) -> str:
    """Return `text` on one line, with Markdown syntax escaped."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
    return _ORDERED_LIST_MARKER.sub(r"\1\\\2", escaped)
