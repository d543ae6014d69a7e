{#- The most blocks that a study has. A block is a cluster or a lone unit or, where there are more of
    them than this, a random set of them. Blocks are independent, so errors follow from their totals. -#}
{% macro max_blocks() %}{{ return(100000) }}{% endmacro %}


{#- Which of 200 pools a block or cluster falls in. Pools are independent as blocks are, and few enough
    to keep sums for in every band or cell. A NULL id, as in a study without clusters, stays NULL. -#}
{% macro pool(id) -%}
    {{ id }} % 200
{%- endmacro %}


{#- More pools give a steadier error, where few sums are kept for each. -#}
{% macro fine_pools() %}{{ return(2000) }}{% endmacro %}


{#- Which of those a block falls in. -#}
{% macro fine_pool(id) -%}
    {{ id }} % {{ uplift.fine_pools() }}
{%- endmacro %}
