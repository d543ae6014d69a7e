"""For each public file, does the unedited draft give the known difference, or ask a question?"""

import sys

import numpy as np

from benchmarks import replay
from benchmarks.common import DATA, WORK, show
from upliftdb.errors import StudyError
from upliftdb.study.drafting import draft
from upliftdb.study.file import parse_source, read_settings

# The treatment, the control, the outcome, and its difference in each arm. An observational file
# has no difference that a draft could rightly give, and nor has one whose outcome must be derived.
KNOWN = {
    "hillstrom.csv": ("segment", "No E-Mail", "visit", [0.0452, 0.0766]),
    "social_pressure.csv.gz": ("treatment", "Control", "voted", [0.0179, 0.0257, 0.0485, 0.0813]),
    "starbucks_train.csv": ("Promotion", "No", "purchase", [0.0095]),
    "starbucks_test.csv": ("Promotion", "No", "purchase", [0.0096]),
    "lenta_sample.csv": ("is_treatment", "0", "response_att", [0.0091]),
    "cookie_cats.csv": ("version", "gate_30", "retention_1", [-0.0059]),
    "information_train.csv": ("TREATMENT", "0", "PURCHASE", [0.0082]),
    "information_valid.csv": ("TREATMENT", "0", "PURCHASE", [-0.0046]),
    "thornton.csv": ("any", "0", "got", [0.4506]),
    "bruhn.csv": ("treatment", "0", "outcome.test.score", [4.33]),
    "voter_persuasion.csv": ("MESSAGE_A", "0", "MOVED_A", [0.058]),
    "adsmart.csv": ("experiment", "control", "yes", [0.012]),
    "strep_tb.xlsx": ("arm", "Control", "radiologic_6m", None),
    "lalonde_experiment.csv": ("treat", "0", "re78", [1794.3424]),
    "lalonde_cps.csv": ("treat", "0", "re78", None),
    "lalonde_psid.csv": ("treat", "0", "re78", None),
    "lalonde_matchit.csv": ("treat", "0", "re78", None),
    "nhefs.csv": ("qsmk", "0", "wt82_71", None),
    "whickham.csv": ("smoker", "No", "outcome", None),
    "ucb_admissions.csv": ("applicant.gender", "male", "admit", None),
    "ihdp.parquet": ("arm", "control", "y", None),
}
SHEETS = {"strep_tb.xlsx": "A participants"}


def judge(file):
    treatment, control, outcome, differences = KNOWN[file]
    folder = WORK / "drafts" / file
    folder.mkdir(parents=True, exist_ok=True)
    text = draft(parse_source({"path": DATA / file, "sheet": SHEETS.get(file)}))
    (folder / "study.yml").write_text(text, encoding="utf-8")
    settings = read_settings(folder / "study.yml")
    first = settings["outcomes"][0]
    return {
        "file": file,
        "result": result(settings, folder, outcome, differences),
        "questions": len(settings.get("questions", [])),
        "treatment": settings["treatment"]["column"] == treatment,
        "control": settings["treatment"]["control"] == control,
        "outcome": (first["column"] if isinstance(first, dict) else first) == outcome,
    }


def result(settings, folder, outcome, differences):
    if settings.get("questions"):
        return "question"
    try:
        built = replay.build(settings, folder, "+uplift__checks +uplift__naive")
    except StudyError:
        return "stopped"
    if built.table("uplift__checks").status.eq("fail").any():
        return "stopped"
    naive = built.table("uplift__naive")
    found = np.sort(naive.uplift[naive.outcome == outcome]).round(4).tolist()
    return "right" if found == differences else "wrong"


if __name__ == "__main__":
    rows = [judge(file) for file in sys.argv[1:] or KNOWN]
    show("Unedited drafts, and whether each guess is right", rows)
    sys.exit(any(row["result"] == "wrong" for row in rows))
