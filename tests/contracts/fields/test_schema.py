"""Which keys an error names does not depend on what the process has seen."""

import subprocess
import sys

import pytest

from tests.support.stack import clean_environment

PROGRAM = """
from contracts.errors import ValidationFailed
from contracts.fields import Name
from contracts.fields.schema import Input
from contracts.profile import SettingsChangesSchema

Input.from_dict({"ivanov": Name()})()
try:
    SettingsChangesSchema().read({"email": 1, "ivanov": 1, "version": 1})
except ValidationFailed as failure:
    print(*sorted(error.field for error in failure.errors))
"""


@pytest.mark.live
def test_a_fresh_process_names_every_key_of_the_contracts_and_no_other():
    told = subprocess.check_output([sys.executable, "-c", PROGRAM], env=clean_environment())

    assert told.split() == [b"body", b"email", b"version"]
