"""Translate the scoring query from DuckDB's SQL to a warehouse's, with sqlglot."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

import sqlglot
from sqlglot import exp

from upliftdb.deploy.formula import Formula
from upliftdb.errors import StudyError

# What sqlglot does not translate: 15 hex digits as a number, and a time as microseconds since 1970.
_IDIOMS = {
    "duckdb": ("CAST('0x' || {} AS BIGINT)", "EPOCH_US({})"),
    "postgres": (
        "CAST(CAST('x' || {} AS BIT(60)) AS BIGINT)",
        "(EXTRACT(EPOCH FROM {}) * 1000000)",
    ),
    "spark": (
        "CAST(CONV({}, 16, 10) AS BIGINT)",
        "TIMESTAMPDIFF(MICROSECOND, CAST('1970-01-01' AS TIMESTAMP_NTZ), {})",
    ),
    "bigquery": (
        "CAST('0x' || {} AS INT64)",
        "DATETIME_DIFF({}, DATETIME '1970-01-01', MICROSECOND)",
    ),
    "snowflake": ("TO_NUMBER({}, 'XXXXXXXXXXXXXXX')", "DATE_PART(EPOCH_MICROSECOND, {})"),
    "redshift": ("STRTOL({}, 16)", "DATEDIFF(MICROSECOND, CAST('1970-01-01' AS TIMESTAMP), {})"),
}
DIALECTS = tuple(_IDIOMS)
# PostgreSQL would paste these CTEs' expressions into every place that uses them.
_COMPUTED_ONCE = ("encoded", "predicted", "offers", "bids", "decided", "sent")
_SOURCE = "uplift_source"


def translate(
    query: str, dialect: str, table: str, names: Iterable[str], formulas: Mapping[str, Formula]
) -> str:
    """`table` is SQL in that dialect already. `names` spells the user's columns."""
    tree = sqlglot.parse_one(query, "duckdb")
    _rename(tree, dialect, {name.lower(): name for name in names})
    for source in [each for each in tree.find_all(exp.Table) if each.name == _SOURCE]:
        source.replace(exp.var(table))
    for node in reversed(list(tree.walk())):
        if (other := _translated(node, dialect, formulas)) is not None:
            node.replace(other)
    try:
        return tree.sql(
            dialect, pretty=True, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE
        )
    except sqlglot.UnsupportedError as error:
        raise StudyError(
            f"The SQL in `derive` or `where` cannot be written for {dialect}: {error}"
        ) from None


def table_name(text: str, dialect: str) -> str:
    try:
        return exp.to_table(text, dialect=dialect).sql(dialect)
    except sqlglot.errors.SqlglotError:
        raise StudyError(f"--from should name a table, and '{text}' does not.") from None


def columns_in(expression: str) -> list[str]:
    try:
        return [c.name for c in sqlglot.parse_one(expression, "duckdb").find_all(exp.Column)]
    except sqlglot.errors.SqlglotError:
        raise StudyError(f"This SQL cannot be translated: {expression}") from None


def without_jinja(sql: str) -> str:
    """SQL that dbt renders back to itself."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", sql)


def _rename(tree: exp.Expr, dialect: str, spellings: dict[str, str]) -> None:
    """CTEs take a prefix, so that none hides the user's table, and a column has one spelling."""
    ctes = {cte.alias: cte for cte in tree.find_all(exp.CTE)}
    for table in tree.find_all(exp.Table):
        if table.name in ctes:
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
            table.set("this", exp.to_identifier(f"uplift__{table.name}"))
    for name, cte in ctes.items():
        # DuckDB matches names in any case, and others only as they are quoted.
        if name.startswith("step_") or name == "named":
            for column in cte.this.find_all(exp.Column):
                if spelling := spellings.get(column.name.lower()):
                    column.set("this", exp.to_identifier(spelling, quoted=True))
        if dialect == "postgres" and name in _COMPUTED_ONCE:
            cte.set("materialized", True)
        cte.args["alias"].set("this", exp.to_identifier(f"uplift__{name}"))
    if dialect == "spark":
        # Spark fills in ${...} inside a name too, where nothing can escape it.
        for identifier in (each for each in tree.find_all(exp.Identifier) if "${" in each.name):
            if identifier.name.lower() in spellings:
                raise StudyError(
                    f"Spark's SQL cannot name the column {identifier.name}. Rename it."
                )
            identifier.set("this", identifier.name.replace("${", "$_{"))
    if dialect == "snowflake":
        # A plain name means its capitals there.
        for identifier in tree.find_all(exp.Identifier):
            if identifier.quoted and re.fullmatch(r"[A-Za-z_]\w*", identifier.name, re.ASCII):
                identifier.set("this", identifier.name.upper())


def _translated(node: exp.Expr, dialect: str, formulas: Mapping[str, Formula]) -> exp.Expr | None:
    from_hex, microseconds = _IDIOMS[dialect]
    if isinstance(node, exp.Anonymous) and node.name == "uplift_formula":
        kind = exp.DataType.build("double").sql(dialect)
        formula = formulas.get(node.expressions[0].name)
        return exp.var(f"({formula.sql(kind)})" if formula else f"CAST(NULL AS {kind})")
    if isinstance(node, exp.Anonymous) and node.name.lower() == "epoch_us":
        return exp.var(microseconds.format(node.expressions[0].sql(dialect)))
    if isinstance(node, exp.UnixMicros):
        return exp.var(microseconds.format(node.this.sql(dialect)))
    if (
        isinstance(node, exp.Cast)
        and isinstance(node.this, exp.DPipe)
        and node.this.this.name == "0x"
    ):
        return exp.var(from_hex.format(node.this.expression.sql(dialect)))
    if (
        dialect == "bigquery"
        and isinstance(node, exp.WithinGroup)
        and isinstance(node.this, exp.PercentileCont)
    ):
        value = node.expression.expressions[0].this.sql(dialect)
        return exp.var(
            f"APPROX_QUANTILES({value}, 100)[OFFSET({round(100 * float(node.this.this.name))})]"
        )
    if isinstance(node, exp.Literal) and dialect == "spark" and "${" in node.name:
        # Spark fills in ${...} even inside a string.
        return exp.var(node.sql(dialect).replace("${", "$\\{"))
    return None
