"""The one place that knows earlier formats of results.duckdb."""

from __future__ import annotations

import shutil
from pathlib import Path

import jinja2

from upliftdb.engines.database import connect
from upliftdb.engines.dbt_runner import PROJECT
from upliftdb.results import store

# The SQL that takes a file from each format to the next. It spells names out, since the code's may change.
_STEPS = {
    1: """
        create table main__work.incentive_corrections (arm_id int, grade int, correction double);
        create or replace table uplift__audience as
        select audience.*, row_number() over (order by expected_profit desc, unit_id) as rank, case
            when send_arm = best_arm then if(arm_id = 0, 'not_chosen', 'send')
            else if(arm_id = 0, 'held_back', 'explored')
        end as status
        from uplift__audience as audience join main__work.int_uplift__arms on send_arm = arm;
        create table uplift__list_summary as
        select study, run_id, status, best_arm, send_arm, count(*) as n,
            sum(expected_profit) as expected_profit, sum(expected_cost) as expected_cost
        from uplift__audience group by all;
        create temp table outcomes as
        select each ->> 'column' as outcome, each ->> 'goal' as goal
        from (select unnest(json_extract(plan, '$.outcomes[*]')) as each from main__work.stg_uplift__study);
        create temp table binary_outcomes as
        select outcome, bool_and(try_cast(to_json(units) ->> outcome as double) in (0, 1)) as is_binary
        from (from uplift__units limit 20000) as units, outcomes group by outcome;
        create or replace table uplift__naive as
        select naive.*, null::double as relative_lift, null::double as relative_ci_lower,
            null::double as relative_ci_upper, goal, coalesce(is_binary, false) as is_binary
        from uplift__naive as naive join outcomes using (outcome) join binary_outcomes using (outcome)
        order by naive.rowid;
        create or replace table uplift__effects as
        select effects.*, null::double as relative_lift, null::double as relative_ci_lower,
            null::double as relative_ci_upper, goal
        from uplift__effects as effects join outcomes using (outcome) order by effects.rowid;
        create or replace table uplift__verdict as
        select *, p_value as p_adjusted, null::bigint as rows_needed from uplift__verdict;
        alter table main__work.stg_uplift__study rename to study;
        alter table main__work.study rename column relation to places;
        create table main__work.campaign_time (typical_day double);
        alter table main__work.stg_uplift__columns rename to column_types;
        alter table main__work.int_uplift__arms rename to arms;
        alter table main__work.int_uplift__features rename to features;
        alter table main__work.int_uplift__spellings rename to levels;
        alter table main__work.int_uplift__matrix_columns rename to model_inputs;
        alter table main__work.int_uplift__bands rename to bands;
        alter table main__work.int_uplift__band_counts rename to band_counts;
        alter table main__work.int_uplift__fitted rename to model;
        alter table main__work.int_uplift__terms rename to prices;
        alter table main__work.int_uplift__recommendation rename to policy;
        create table main__work.strata (
            stratum text, stratum_id int, given_arm int, share double, lacks_an_arm boolean
        );
        create table main__work.ranges (
            feature_id int, n bigint, has_missing boolean, has_one_level boolean,
            lowest double, highest double, near_low double, near_high double,
            far_low double, far_high double
        );
        create table main__work.codes (
            column_name text, n_padded bigint, shortest int, longest int,
            has_decimal_zeros boolean, has_powers boolean, padded_to int, problem text
        );
        create or replace table main__work.column_types as
        select *, false as is_yes_or_no, false as is_serial, false as has_marks from main__work.column_types;
        create or replace table uplift__policies as
        select *, coalesce(profit_all_rows, profit) as expected_profit,
            null::text as certainty, null::bigint as rows_needed,
            (select count(*) from uplift__audience)::double as population
        from uplift__policies;
        create table main__work.date_spans (
            feature_id int, n bigint, p10 double, p50 double, p90 double, p99 double,
            highest double, latest double
        );
        create table uplift__side_effects (
            study text, run_id text, policy text, outcome text,
            harm double, se double, ci_lower double, ci_upper double, is_clear boolean
        );
        create table uplift__guardrails (
            study text, run_id text, policy text, outcome text, guardrail double, harm double,
            se double, ci_lower double, ci_upper double, status text, is_recommended boolean
        );
        create table uplift__monitoring (
            study text, run_id text, campaign text, evaluated_at timestamp, outcome text, arm text, status text,
            n bigint, promised_uplift double, realised_uplift double, se double, ci_lower double, ci_upper double,
            n_chosen bigint, chosen_promised_uplift double, chosen_realised_uplift double,
            chosen_ci_lower double, chosen_ci_upper double,
            promised_profit double, profit double, profit_ci_lower double, profit_ci_upper double,
            promised_qini double, qini double, qini_ci_lower double, qini_ci_upper double,
            calibration_slope double, slope_ci_lower double, slope_ci_upper double,
            drifted_features text, fingerprint text
        );
        create table main__work.rules (rule_id int, arm_id int, rule text, encoded_rule text, words text);
        create table main__work.allowed_harm (harm_price double);
        create table main__work.harm_price (harm_price double);
        create table main__work.cut_off (price double, share_at_price double);
        create table main__work.gaps (
            gap_id int, arm_id int, feature_id int, low double, high double, level_key text,
            is_inside boolean, coefficient double, centre double
        );
    """,
}
# These models read only public tables, so they can be built for the results of any release.
_ANSWERS = ("uplift__headlines", "uplift__policy_worth", "uplift__list_sizes", "uplift__answers")
_TABLES = (
    "select schema_name, table_name from duckdb_tables() where database_name = current_database()"
)
# The list of a run's own objects gains the tables that a migration made or renamed.
_OWN_NEW_TABLES = (
    f"insert into {store.CONTENTS} select 0, *, 'table' from ({_TABLES} except from before)"
)


def in_current_format(file: Path, scratch: Path) -> Path:
    """`file` itself, or a migrated copy under `scratch`. A user's results are never changed."""
    with connect() as database:
        version = store.attach_results(database, file, "stored")
    if version == store.FORMAT_VERSION:
        return file
    copy = scratch / "migrated" / file.name
    copy.parent.mkdir()
    shutil.copyfile(file, copy)
    with connect(copy) as database:
        database.execute(f"create temp table before as {_TABLES}")
        for earlier in range(version, store.FORMAT_VERSION):
            database.execute(_STEPS[earlier])
        for name in _ANSWERS:
            model = jinja2.Template((PROJECT / f"models/answers/{name}.sql").read_text("utf-8"))
            sql = model.render(ref=lambda _, table: table)
            database.execute(f"create or replace table {name} as {sql}")
        database.execute(
            f"delete from {store.CONTENTS} where (schema_name, name) in "
            f"(select (schema_name, table_name) from (from before except {_TABLES}))"
        )
        database.execute(_OWN_NEW_TABLES)
        database.execute(f"update {store.CONTENTS} set format_version = {store.FORMAT_VERSION}")
    return copy
