{#- Each stratum's units are shuffled, and laid round a wheel that is cut by the arms' shares and spun once.
    So every unit has exactly its arm's share as its chance, and each stratum has those shares to within one. -#}
{% macro key(name) %}nullif(regexp_replace(lower(trim(cast({{ name | quote }} as text))), '^(\d+)\.0+$', '\1'), ''){% endmacro %}

create macro uniform(text) as cast('0x' || left(md5({{ salt | literal }} || ':' || text), 13) as bigint) / 16 ** 13;

create table keyed as
select
    _uplift_row,
    _uplift_line,
    nullif(trim(cast({{ unit_id | quote }} as text)), '') as unit,
    coalesce({% if cluster %}'cluster:' || {{ key(cluster) }}, {% endif %}'unit:' || unit) as drawn,
    cast([''
        {%- for name in strata %},
        {%- if name in banded %}
        {%- set number = 'try_cast(replace(cast(%s as text), %s, %s) as double)' % (name | quote, "','", "'.'") %}
        case when {{ number }} is not null then cast(floor(4.999 * percent_rank() over (order by {{ number }})) as text) end
        {%- else %}
        {{ key(name) }}
        {%- endif %}
        {%- endfor %}
    ] as text) as stratum
from customers;

create table draws as
with

placed as (
    select
        drawn,
        stratum,
        ((row_number() over (partition by stratum order by uniform(drawn), drawn) - uniform('offset:' || stratum))
        / count(*) over (partition by stratum) + uniform('spin:' || stratum)) % 1 as place
    from (select distinct drawn, stratum from keyed)
),

arms as (
    select arm, share, sum(share) over (order by position) - share as start
    from (values
        {%- for arm, share in shares.items() %}
        ({{ loop.index }}, {{ arm | literal }}, cast('{{ share }}' as double)){{ ',' if not loop.last }}
        {%- endfor %}
    ) as named (position, arm, share)
)

select drawn, stratum, arm, share from placed asof join arms on place >= start;

create view assigned as
select customers.*, arm, share as assignment_probability, {{ salt | literal }} as salt
from customers
inner join (select _uplift_row, arm, share from keyed inner join draws using (drawn, stratum)) using (_uplift_row);

create table faults as
select
    (select min(_uplift_line) from keyed where unit is null) as line_without_id,
    (select min(unit) from (select unit from keyed group by unit having count(*) > 1)) as repeated_id,
    (select min(drawn[9:]) from (select drawn from draws group by drawn having count(*) > 1)) as split_cluster,
    (select count(distinct arm) from draws) as n_arms,
    (
        select min(coalesce(n, 0))
        from (select distinct stratum from draws)
        cross join (select distinct arm from draws)
        left join (select stratum, arm, count(*) as n from draws group by all) using (stratum, arm)
    ) as fewest_in_a_stratum;
