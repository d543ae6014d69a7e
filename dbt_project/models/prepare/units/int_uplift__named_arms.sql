{% set study = uplift.study() %}
{% set named = [['treatment.control', study.treatment.control, none]] %}
{% for arm in study.treatment.arms %}{% do named.append(['treatment.arms', arm, none]) %}{% endfor %}
{% for arm, share in study.treatment.shares.items() %}{% do named.append(['treatment.shares', arm, share]) %}{% endfor %}

with

named as (
    {{ uplift.constants({'setting': 'string', 'label': 'string', 'amount': 'double'}, named + study.amounts) }}
)

select
    *,
    {{ uplift.meaning_key('label') }} as arm_key
from named
