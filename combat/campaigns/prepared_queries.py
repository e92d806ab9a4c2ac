"""Compiles a queryset to SQL once, because the ORM takes longer to build a query than the database to run it.

Only the SQL is cached. Every call reads the database, so a result is never stale.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache, wraps
from itertools import count
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import QuerySet
from django.db.models.query import get_related_populators

type Signature = bool | type | tuple[type, ...]  # of one argument

MAX_VARIANT_COUNT = 64  # of compiled statements for one function
MAX_INTEGER_BITS = 63
FIELDS_BY_TYPE: dict[type, models.Field[Any, Any]] = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    datetime: models.DateTimeField(),
}


class Placeholder(models.Expression):
    """The value at `index` in a call's flattened arguments. It compiles to a parameter that is itself."""

    def __init__(self, index: int, value_type: type) -> None:
        super().__init__(FIELDS_BY_TYPE[value_type])
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class CompiledQuery:
    """The SQL of `queryset`, and the conversion of its rows to model instances or `values_list` tuples."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()
        columns = [column for column, *_ in self._compiler.select]
        self._converters = self._compiler.get_converters(columns)
        self._build_result = tuple if queryset.query.values_select else self._create_instance_builder()

    def fetch_results(self, values: Sequence[object]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        parameters = [
            parameter.output_field.get_db_prep_value(values[parameter.index], connection)
            if isinstance(parameter, Placeholder)
            else parameter
            for parameter in self._parameters
        ]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            rows = cursor.fetchall()
        return list(map(self._build_result, self._compiler.apply_converters(rows, self._converters)))

    def _create_instance_builder(self) -> Callable[[Sequence[Any]], models.Model]:
        model_info, select = self._compiler.klass_info, self._compiler.select
        indexes = model_info["select_fields"]
        names = [select[index][0].target.attname for index in indexes]
        populators = get_related_populators(model_info, select, DEFAULT_DB_ALIAS, models.FETCH_ONE)

        def build_instance(row: Sequence[Any]) -> models.Model:
            instance: models.Model = model_info["model"].from_db(
                DEFAULT_DB_ALIAS, names, [row[index] for index in indexes]
            )
            for populator in populators:
                populator.populate(row, instance)
            return instance

        return build_instance


def prepare_query[*Args, Row](
    build_queryset: Callable[[*Args], QuerySet[Any, Row]],
) -> Callable[[*Args], list[Row]]:
    """Decorate a function that builds a queryset, so that it returns the queryset's results as a list.

    `build_queryset` receives a `Placeholder` for each int, str and datetime, also inside a list, and may only
    pass it to a lookup. A bool is passed unchanged, and selects a variant. The queryset must yield model
    instances without annotations, or `values_list` tuples.
    """

    @lru_cache(MAX_VARIANT_COUNT)
    def compile_query(signature: tuple[Signature, ...]) -> CompiledQuery | None:
        indexes = count()
        arguments: Any = [_create_placeholders(item, indexes) for item in signature]
        try:
            return CompiledQuery(build_queryset(*arguments))
        except EmptyResultSet:
            return None

    @wraps(build_queryset)
    def fetch_results(*arguments: *Args) -> list[Row]:
        values = _flatten_values(arguments)
        # An id in a URL can exceed every column's range, which SQLite's driver rejects.
        if any(isinstance(value, int) and value.bit_length() > MAX_INTEGER_BITS for value in values):
            return list(build_queryset(*arguments))
        query = compile_query(tuple(map(_get_signature, arguments)))
        return query.fetch_results(values) if query else []

    return fetch_results


def _get_signature(argument: object) -> Signature:
    if isinstance(argument, list):
        return tuple(map(type, argument))
    return argument if isinstance(argument, bool) else type(argument)


def _create_placeholders(signature: Signature, indexes: Iterator[int]) -> object:
    if isinstance(signature, tuple):
        return [Placeholder(next(indexes), value_type) for value_type in signature]
    return Placeholder(next(indexes), signature) if isinstance(signature, type) else signature


def _flatten_values(arguments: tuple[object, ...]) -> list[object]:
    values: list[object] = []
    for argument in arguments:
        if isinstance(argument, list):
            values += argument
        elif not isinstance(argument, bool):
            values.append(argument)
    return values
