"""The OpenAPI document, its page, and the declarations behind them."""

import json
import re
from contextlib import nullcontext
from importlib import import_module
from pkgutil import walk_packages
from unittest import mock

import pytest
from openapi_spec_validator import validate

import contracts
from actors.registry import COMMAND_ACTORS
from contracts import errors
from contracts.document_types import DOCUMENT_TYPES
from contracts.errors import Problem
from contracts.kit.command import Command
from models.account import Account
from tests.contracts.support import example
from tests.support.clients import succeeded
from tests.support.described import DOCUMENT, OPERATIONS, validator
from web.app import ROUTES

COUNTRY = "00000000-0000-4000-8000-000000000000"


def bodies_of(name):
    return validator(OPERATIONS[name]["requestBody"]["content"]["application/json"]["schema"])


def codes_of(name):
    described = json.dumps(OPERATIONS[name]["responses"])
    return set(re.findall(r"`PROFILE_(\w+)`", described))


def test_the_document_is_served_is_valid_and_describes_every_route(stack):
    assert succeeded(stack.anonymous().get("/openapi.json")) == DOCUMENT
    validate(DOCUMENT)
    assert set(OPERATIONS) == {"uploadFile", "downloadFile", *(route.name for route in ROUTES)}
    assert all(operation["summary"] for operation in OPERATIONS.values())


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_each_document_type_has_schemas_of_its_own(kind):
    new, changes = bodies_of("addPersonDocument"), bodies_of("updatePersonDocument")

    assert new.is_valid({"type": kind, "countryId": COUNTRY, "fields": example(kind)})
    assert not new.is_valid({"type": kind, "countryId": COUNTRY, "fields": {}})
    assert changes.is_valid({"type": kind, "fields": {"number": example(kind)["number"]}})
    assert changes.is_valid({"type": kind, "fields": {"iin": "1"}}) == (kind == "PassportKz")


@pytest.mark.parametrize(
    ("changes", "is_taken"),
    [
        ({"sex": None}, True),
        ({"relation": None}, False),
        ({"relation": 42}, False),
        ({"birthPlace": "Ж" * 300}, True),
        ({"birthPlace": "Ж" * 301}, False),
        ({"birthDate": "1990-02-30"}, False),
        ({"citizenshipCountryId": "RU"}, False),
        ({"documentsCount": 7}, True),
        ({"nickname": "Проба"}, False),
    ],
)
def test_the_schema_and_the_service_agree_on_a_body(investor, changes, is_taken):
    assert bodies_of("updatePerson").is_valid(changes) == is_taken
    assert investor.patch(f"/persons/{investor.self_id}", changes).ok == is_taken


def test_an_operation_lists_no_code_that_its_kind_cannot_give():
    assert "BLOCKED" not in codes_of("getMyProfile")
    assert "USER_TYPE_NOT_ALLOWED" not in codes_of("updateMySettings")
    assert "RATE_LIMITED" not in codes_of("getRequisiteSnapshot")
    assert not {"VERSION_CONFLICT", "RECORD_NOT_FOUND"} & codes_of("createPerson")
    assert not {"BAD_REQUEST", "SELF_EXISTS"} & codes_of("archivePerson")


def test_every_code_is_some_operations():
    kinds = [each for each in vars(errors).values() if isinstance(each, type)]
    codes = {each.code for each in kinds if issubclass(each, Problem) and hasattr(each, "code")}
    listed = {f"PROFILE_{code}" for name in OPERATIONS for code in codes_of(name)}

    unrouted = "ROUTE_NOT_FOUND", "METHOD_NOT_ALLOWED", "ADDRESS_TOO_LONG", "HEADERS_TOO_LARGE"
    assert codes - listed == {f"PROFILE_{code}" for code in unrouted}


@pytest.mark.parametrize(
    ("problem", "fault"),
    [
        (errors.SelfExists(), "status 409"),
        (errors.ReviewNotAssigned(), "PROFILE_FORBIDDEN.+expected"),
        (errors.DatabaseUnavailable(), None),
    ],
)
def test_a_refusal_that_an_operation_does_not_list_fails_any_test(investor, problem, fault):
    noticed = pytest.raises(pytest.fail.Exception, match=fault) if fault else nullcontext()

    with mock.patch.object(Account, "view", side_effect=problem), noticed:
        investor.get("/me")


def test_every_command_has_a_route_and_an_actor():
    modules = [import_module(each.name) for each in walk_packages(contracts.__path__, "contracts.")]
    values = [value for module in modules for value in vars(module).values()]
    declared = {value.name for value in values if isinstance(value, Command)}

    assert declared == {route.name for route in ROUTES if "Prefer" in route.headers}
    assert declared == set(COMMAND_ACTORS)
