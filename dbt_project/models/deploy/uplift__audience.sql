{% set study = uplift.study() %}

{{ uplift.published_list(
    ref('uplift', 'int_uplift__list_offers'), study, uplift.audience_salt(study), ref('uplift', 'int_uplift__list_harm_price')
) }}
