import pytest

from upliftdb import StudyError
from upliftdb.study.file import read_study

STUDY = "name: a\nsource: a.csv\ntreatment: {column: arm, control: No}\noutcomes: y\n"


def read(folder, text):
    (folder / "study.yml").write_text(text)
    return read_study(folder / "study.yml")


def test_labels_stay_as_typed_and_paths_are_relative_to_the_file(tmp_path):
    study = read(
        tmp_path, STUDY + "features: [007, off]\neconomics: {value: margin, contact_cost: {1: 0.5}}"
    )
    assert (study.treatment.control, study.features) == ("No", ["007", "off"])
    assert study.source.path == tmp_path / "a.csv"
    assert (study.value_column, study.economics.contact_cost) == ("margin", {"1": 0.5})


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("feature: [a]", "unknown key, 'feature'. Did you mean 'features'"),
        ("economics: {contactcost: 1}", "Did you mean 'contact_cost'"),
        (
            "economics: {contact_cost: '0,15'}",
            "'economics.contact_cost' is wrong: '0,15' is not an amount",
        ),
        ("economics: {budget: 5}", "needs a contact_cost"),
        ("economics: {outcome: z}", "not in outcomes"),
        ("features: [y]", "is an outcome"),
        ("name: b", "set twice"),
        ("learners: [response]", "must estimate uplift"),
        ("learners: [xgboost]", "'learners' is wrong"),
        ("design: observational", "needs features"),
        ("test_split: 30", "less than 1"),
        ("checks: {allow: [unique_ids]}", "'checks.allow' is wrong"),
        ("lightgbm: {n_estimator: 5}", "Did you mean 'n_estimators'"),
        ("features: [a", "not valid YAML"),
        (f"features: {list(range(2001))}", "the limit is 2000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(tmp_path, more, message):
    with pytest.raises(StudyError, match=message):
        read(tmp_path, STUDY + more)
