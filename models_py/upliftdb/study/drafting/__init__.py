"""`uplift init`: a draft study from a data file, with each guess marked and each doubt asked."""

from __future__ import annotations

from upliftdb.study.drafting.arms import choose_arms
from upliftdb.study.drafting.features import choose_features
from upliftdb.study.drafting.outcomes import choose_outcomes
from upliftdb.study.drafting.page import Page
from upliftdb.study.drafting.raw_tables import draft_raw_tables
from upliftdb.study.drafting.sample import read_sample
from upliftdb.study.drafting.units import choose_units
from upliftdb.study.drafting.weights import choose_weights
from upliftdb.study.sections import Source


def draft(source: Source, *others: Source) -> str:
    if others:
        return draft_raw_tables([source, *others])
    columns, is_whole_file = read_sample(source)
    page = Page.of(source, columns)
    arms = choose_arms(page)
    weights = choose_weights(page, arms)
    outcomes = choose_outcomes(page, arms)
    is_independent = choose_units(page, arms)
    choose_features(page, arms, outcomes, weights * is_independent, is_whole_file)
    return page.text()
