"""The OpenAPI document, its page, and the declarations behind them."""

from importlib import import_module
from pkgutil import walk_packages

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from playwright.sync_api import expect, sync_playwright

import contracts
from actors.registry import COMMAND_ACTORS
from contracts.document_types import DOCUMENT_TYPES
from contracts.kit.command import Command
from tests.contracts.support import example
from tests.support.clients import succeeded
from tests.support.programs import program
from web.app import ROUTES


@pytest.fixture(scope="module")
def document(stack):
    return succeeded(stack.anonymous().get("/openapi.json"))


@pytest.fixture(scope="module")
def operations(document):
    listed = [operation for path in document["paths"].values() for operation in path.values()]
    return {operation["operationId"]: operation for operation in listed}


def validator(document, described):
    (media,) = described["content"].values()
    return Draft202012Validator(media["schema"] | {"components": document["components"]})


def test_the_document_is_valid_and_describes_every_route(document, operations):
    validate(document)
    assert sorted(operations) == sorted(route.name for route in ROUTES)
    assert all(operation["summary"] for operation in operations.values())


@pytest.mark.parametrize("kind", DOCUMENT_TYPES)
def test_each_document_type_has_a_schema_of_its_own(document, operations, kind):
    bodies = validator(document, operations["addPersonDocument"]["requestBody"])
    country = "00000000-0000-4000-8000-000000000000"

    assert bodies.is_valid({"type": kind, "countryId": country, "fields": example(kind)})
    assert not bodies.is_valid({"type": kind, "countryId": country, "fields": {}})


def test_real_answers_fit_their_schemas(document, operations, investor, crm):
    passport = investor.add_passport()
    template = investor.add_template(None, [passport["id"]])
    child = {"relation": "Child", "firstName": "Проба"}
    later = investor.post("/persons", child, headers={"Prefer": "respond-async"})

    for name, status, body in (
        ("getMyProfile", "200", investor.profile()),
        ("listPersons", "200", investor.get("/persons").json()),
        ("addPersonDocument", "201", passport),
        ("createRequisiteTemplate", "201", template),
        ("getRequisiteSnapshot", "200", crm.snapshot(investor.id, template["id"]).json()),
        ("createPerson", "202", later.json()),
        ("createPerson", "4XX", investor.post("/persons", {}).json()),
    ):
        answers = validator(document, operations[name]["responses"][status])
        answers.validate(body)
        assert not answers.is_valid({})


@pytest.mark.live
def test_the_page_shows_every_operation_and_loads_nothing_from_elsewhere(stack):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        strangers, errors = [], []

        def admit(route):
            if route.request.url.startswith(f"{stack.url}/"):
                return route.continue_()
            strangers.append(route.request.url)
            return route.abort()

        page.route("**/*", admit)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(f"{stack.url}/docs")

        expect(page.locator(".opblock")).to_have_count(len(ROUTES), timeout=60_000)
        assert (strangers, errors) == ([], [])


def test_every_command_has_a_route_and_an_actor():
    modules = [import_module(each.name) for each in walk_packages(contracts.__path__, "contracts.")]
    values = [value for module in modules for value in vars(module).values()]
    declared = {value.name for value in values if isinstance(value, Command)}

    assert declared == {route.name for route in ROUTES if "Prefer" in route.headers}
    assert declared == set(COMMAND_ACTORS)
