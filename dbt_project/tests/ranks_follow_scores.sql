-- The cells come from a second pass over the scores, so they must end where the sort said.
select marks.*
from {{ ref('uplift', 'int_uplift__rank_marks') }} as marks
left join {{ ref('uplift', 'int_uplift__cells') }} as cells
    on
        {% for key in uplift.ranking_keys() %}
            marks.{{ key }} = cells.{{ key }} and
        {% endfor %}
        marks.score = cells.lowest and marks.n_through = cells.n_above + cells.n
where marks.n_through is not null and cells.cell is null
