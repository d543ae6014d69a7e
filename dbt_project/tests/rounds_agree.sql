{{ config(meta={
    'remedy': 'A list under `rounds` had a far smaller effect than the pilot had on people like those in it, so the pilot '
        ~ 'no longer describes your customers. Run a new pilot, and make that the source. If that list went wrong in some '
        ~ 'other way, leave it out. To go on regardless, set checks: {allow: [rounds]}.'
}) }}

select * from {{ ref('uplift', 'int_uplift__failed_rounds') }}
