"""Runs `typed_values.json`. Its values are synthetic and model-labelled; null means refused."""

import json
from pathlib import Path

import pytest

from contracts.fields import Name, PastDate, Phone
from tests.contracts.support import clean, read, refusals

CASES = json.loads(Path(__file__).with_name("typed_values.json").read_text(encoding="utf-8"))
FIELDS = {"Name": Name(allow_none=True), "BirthDate": PastDate(), "Phone": Phone()}


def stored(case):
    if case["kind"] in FIELDS:
        return str(read(FIELDS[case["kind"]], case["typed"]) or "")
    if case.get("withoutSeries"):
        values = clean(case["kind"], series=None, number=case["typed"])
        assert len(values["series"]) == 4
        return values["series"] + values["number"]
    return clean(case["kind"], **{case["field"]: case["typed"]})[case["field"]]


def described(case):
    return f"{case['kind']}.{case['field']}: {case['why']}"


@pytest.mark.parametrize("case", [c for c in CASES if c["stored"] is not None], ids=described)
def test_a_value_is_stored_in_its_one_form(case):
    assert stored(case) == case["stored"]


@pytest.mark.parametrize("case", [c for c in CASES if c["stored"] is None], ids=described)
def test_a_wrong_value_is_refused_under_its_field(case):
    field = "value" if case["kind"] in FIELDS else f"fields.{case['field']}"
    assert list(refusals(stored, case)) == [field]
