"""View models of the import preview. Each control is named after its parameter in `import_options`."""

import hashlib
from dataclasses import dataclass, field

from django.core.paginator import Paginator

from armoury.models import KIND_PLURALS
from armoury.spreadsheets import plan_report
from armoury.spreadsheets.corrections import SURPLUS_COLUMN, CorrectionKey, get_row_id
from armoury.spreadsheets.decoding import ENCODINGS
from armoury.spreadsheets.headings import IGNORED
from armoury.spreadsheets.import_plan import DUPLICATE_HINT, ImportPlan
from armoury.spreadsheets.plan_report import RowGroup, format_row_count
from armoury.spreadsheets.row_planner import PlannedRow, RowError
from armoury.spreadsheets.sections import NO_HEADER, Section
from combat.web.armoury.import_options import ImportOptions, TableOptions

PAGE_SIZE = 100
MAX_PROBLEM_COUNT = 12
MAX_VALUES_PER_PROBLEM = 7
MAX_REPLACED_VALUE_LENGTH = 100  # the value is part of a parameter's name


@dataclass
class Control:
    """A text input, or a select if it has `choices`."""

    name: str
    label: str
    value: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    help_text: str = ""
    placeholder: str = ""

    @property
    def html_id(self) -> str:
        return f"control-{hashlib.sha256(self.name.encode()).hexdigest()[:16]}"


@dataclass
class TableView:
    section: Section
    description: str
    controls: list[Control]  # the kind and the header row
    columns: list[Control]
    missing_columns: list[Control]


@dataclass
class ProblemView:
    group: RowGroup[RowError]
    controls: list[Control]


@dataclass
class RowView:
    planned: PlannedRow
    edit_key: str
    is_being_edited: bool
    controls: list[Control]


class ImportPreview:
    def __init__(self, plan: ImportPlan, options: ImportOptions) -> None:
        self.plan, self.options = plan, options
        self._tables_by_section_id = {id(table.section): table for table in options.tables}
        self._used_parameters: set[str] = set()
        self.edit_key = options.query.get("edit", "")
        self.encoding = Control("encoding", "Read the text as", plan.contents.encoding, ENCODINGS)
        self.tables = [self._build_table(table) for table in options.tables]
        groups = plan_report.group_errors(plan)
        self.problems = [self._build_problem(group) for group in groups[:MAX_PROBLEM_COUNT]]
        self.unlisted_problem_count = len(groups) - len(self.problems)
        self.notice_groups = plan_report.group_notices(plan)
        self.retired_count = sum(row.is_retired for row in plan.rows)
        rows = sorted(plan.rows, key=_get_sort_key)
        self.page = Paginator(rows, PAGE_SIZE).get_page(options.query.get("page"))
        # A correction changes the order, which must not take the edited row off the page.
        page_rows = list(self.page)
        if self.edit_key and self.edit_key not in map(self._get_edit_key, page_rows):
            page_rows[:0] = [row for row in rows if self._get_edit_key(row) == self.edit_key]
        self.rows = [self._build_row(row) for row in page_rows]
        self.corrections = [
            control
            for table in options.tables
            for key in table.section.corrections
            for control in self._claim_control(table, key, _describe_correction(table.section, key))
        ]

    def _claim_control(
        self, table: TableOptions, key: CorrectionKey, label: str, **texts: str
    ) -> list[Control]:
        """Return the input for `key`, or none if the page has it already: a form sends one value for it."""
        name = table.format_correction_parameter(key)
        if name in self._used_parameters:
            return []
        self._used_parameters.add(name)
        return [Control(name, label, table.section.corrections.get(key, ""), {}, **texts)]

    def _build_table(self, table: TableOptions) -> TableView:
        section = table.section
        kinds = dict[str, str](KIND_PLURALS.items()) | {IGNORED: "Leave this table out"}
        detected_kind = section.inference.kind if section.inference.evidence else ""
        selected_kind = IGNORED if section.is_excluded else section.selected_kind or detected_kind
        headers = {str(NO_HEADER): "None"} | {
            str(row.number): f"Row {row.number}: {', '.join(row.filled_cells)[:40]}"
            for row in table.header_candidates
        }
        controls = [
            _build_select(
                table.kind_parameter,
                "This table holds",
                kinds if detected_kind else {"": "Choose…", **kinds},
                detected_kind,
                selected_kind,
            ),
            _build_select(
                table.header_parameter,
                "Header row",
                headers,
                str(table.detected_header_number),
                str(section.header.number if section.header else NO_HEADER),
            ),
        ]
        if section.is_excluded or section.is_kind_in_doubt:
            description = "" if section.is_excluded else plan_report.describe_doubt(section)
            return TableView(section, description, controls, [], [])
        columns = []
        for index, (label, default) in enumerate(zip(section.labels, section.default_targets, strict=True)):
            selected = section.column_overrides.get(index, default)
            select = _build_select(
                table.format_column_parameter(index), f"“{label}”", table.target_labels, default, selected
            )
            select.help_text = next(iter(section.list_sample_cells(index)), "")[:24]
            columns.append(select)
        missing_columns = [
            control
            for column in self.plan.missing_columns[table.index]
            for control in self._claim_control(
                table,
                CorrectionKey("all", column.heading),
                f"{column.label} for all rows",
                help_text=f"Default: {column.default_description or 'none'}",
            )
        ]
        description = " ".join(plan_report.describe_inferences(section))
        return TableView(section, description, controls, columns, missing_columns)

    def _build_problem(self, group: RowGroup[RowError]) -> ProblemView:
        section, error = group.example_row.section, group.example
        table, column = self._tables_by_section_id[id(section)], error.column_key
        controls = []
        if column != section.layout.headings[0] and not error.hint.endswith(DUPLICATE_HINT):
            values = plan_report.count_source_values(group)
            for value, count in values[:MAX_VALUES_PER_PROBLEM]:
                if len(value) <= MAX_REPLACED_VALUE_LENGTH:
                    label = f"Replace {_quote_value(value)} in {format_row_count(count)}"
                    controls += self._claim_control(table, CorrectionKey.for_value(column, value), label)
            if len(values) > 1:
                label = f"Replace every invalid {error.column}"
                controls += self._claim_control(table, CorrectionKey("invalid", column), label)
        return ProblemView(group, controls)

    def _get_edit_key(self, row: PlannedRow) -> str:
        return f"{self._tables_by_section_id[id(row.section)].index}~{get_row_id(row.row)}"

    def _build_row(self, row: PlannedRow) -> RowView:
        table, edit_key = self._tables_by_section_id[id(row.section)], self._get_edit_key(row)
        labels = {error.column_key: error.column for error in row.errors}
        if edit_key == self.edit_key:
            columns = [
                *row.source_cells,
                *(column.heading for column in self.plan.missing_columns[table.index]),
            ]
            labels = {column: _get_column_label(row.section, column) for column in columns} | labels
        controls = [
            control
            for column, label in labels.items()
            for control in self._claim_control(
                table,
                CorrectionKey.for_cell(column, row.row),
                f"{label} in row {row.row.number}",
                placeholder=row.source_cells.get(column, "")[:100],
            )
        ]
        return RowView(row, edit_key, edit_key == self.edit_key, controls)


def _build_select(name: str, label: str, choices: dict[str, str], default: str, selected: str) -> Control:
    """The value of the option `default` is empty, so that only the curator's choices are in the URL."""
    options = {"" if value == default else value: text for value, text in choices.items()}
    return Control(name, label, "" if selected == default else selected, options)


def _quote_value(value: str) -> str:
    return f"“{value[:40]}”" if value else "an empty cell"


def _get_column_label(section: Section, column: str) -> str:
    if column.isdecimal():
        return section.labels[int(column)]
    return "Extra cells" if column == SURPLUS_COLUMN else column


def _describe_correction(section: Section, key: CorrectionKey) -> str:
    label = _get_column_label(section, key.column)
    return {
        "cell": f"{label} in row {key.selector.rpartition(':')[2]}",
        "value": f"{label}: {_quote_value(key.selector)} becomes",
        "all": f"{label} for all rows",
        "invalid": f"Every invalid {label} becomes",
    }[key.scope]


def _get_sort_key(row: PlannedRow) -> tuple[bool, ...]:
    status = row.status
    return status != "bad", not row.is_converted, not row.notices, status != "changed", status == "same"
