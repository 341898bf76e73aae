"""Schemathesis against /openapi.json: no 5xx, and no answer outside the document.

Generated requests would mostly stop at 404, 412 or 422, so most get real ids and are blended with
a valid body. For a longer run, raise FUZZ_EXAMPLES (per operation and mode) and vary FUZZ_SEED.
"""

import os
from collections import Counter
from random import Random

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.clients import succeeded
from tests.support.fuzzing import set_scene
from tests.support.problems import refused
from web.app import ROUTES

SEED = int(os.environ.get("FUZZ_SEED", "1"))
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "20"))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def document(stack):
    return succeeded(stack.anonymous().get("/openapi.json"))


@pytest.fixture(scope="module")
def api(document):
    # Or it would spend a share of the requests on leaving the token out.
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    return schemathesis.openapi.from_dict(document, config=config)


@pytest.fixture(scope="module")
def send(stack):
    stack.tick()  # until then the jobs have no rows, and cannot be run
    with requests.Session() as session:
        session.trust_env = False

        def call(case, scene):
            headers = {"Authorization": f"Bearer {scene.token}"}
            response = case.call(stack.url, session, headers, timeout=60)
            case.validate_response(response, checks=CHECKS)
            return response.status_code

        yield call


def generated_cases(operation, count):
    """Drawn before any is sent: a request changes the account, so it could not be shrunk."""
    cases = []
    for mode in GenerationMode:

        @seed(f"{SEED} {operation.label}")
        @settings(
            max_examples=count,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(mode))
        def draw(case):
            cases.append(case)

        if mode is GenerationMode.POSITIVE or can_be_wrong(operation):
            draw()
    return cases


def can_be_wrong(operation):
    return bool(operation.path_parameters or operation.query or operation.body)


def blend(valid, generated, random):
    """The valid value, with one generated part in it."""
    if isinstance(valid, dict) and isinstance(generated, dict):
        keys = random.sample(sorted(generated), min(1, len(generated)))
        return valid | {key: blend(valid.get(key), generated[key], random) for key in keys}
    if valid and generated and isinstance(valid, list) and isinstance(generated, list):
        return [blend(valid[0], each, random) for each in generated]
    return generated


def bring_closer(case, route, scene, random):
    if random.random() < 0.9:
        case.path_parameters = {name: scene.ids[name] for name in route.path_ids}
    if random.random() < 0.7:
        case.headers = {}
    if route.body and case.media_type and random.random() < 0.7:
        case.body = blend(scene.body_like(case.body), case.body, random)
    return case


def valid_case(operation, route, scene):
    body = {"body": scene.body, "media_type": "application/json"} if route.body else {}
    ids = {name: scene.ids[name] for name in route.path_ids}
    return operation.Case(path_parameters=ids, **body)


def errors_logged(stack):
    return [record for record in stack.records() if record.get("level") == "error"]


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.name)
def test_no_request_gets_a_server_error_or_an_answer_outside_the_schema(stack, api, send, route):
    operation, random = api[route.path][route.method], Random(f"{SEED} {route.name}")
    logged_before = len(errors_logged(stack))
    scene, statuses = set_scene(stack, route), Counter()
    for case in generated_cases(operation, EXAMPLES if route.body else EXAMPLES // 4 + 1):
        status = send(bring_closer(case, route, scene, random), scene)
        statuses[status] += 1
        if status == 409 and route.body:  # say, already rejected: no other body would get further
            scene = set_scene(stack, route)
    if not statuses[route.status]:
        scene = set_scene(stack, route)
        statuses[send(valid_case(operation, route, scene), scene)] += 1

    print(route.name, dict(statuses))  # with -s, shows how far the requests got
    assert statuses[route.status]
    assert not statuses[401]
    # A crash behind a 202 shows only in the log.
    stack.until(lambda: not stack.sql("SELECT 1 FROM command WHERE status = 'Pending'"))
    stack.tick()
    assert errors_logged(stack)[logged_before:] == []


def test_an_answer_outside_the_schema_is_noticed(stack, document, send):
    (route,) = [route for route in ROUTES if route.name == "getMyProfile"]
    views = document["components"]["schemas"]
    views = views | {"Capabilities": views["Capabilities"] | {"required": ["flyToTheMoon"]}}
    stricter = document | {"components": document["components"] | {"schemas": views}}
    case = schemathesis.openapi.from_dict(stricter)[route.path]["GET"].Case()

    with pytest.raises(BaseExceptionGroup) as failures:
        send(case, set_scene(stack, route))
    assert "flyToTheMoon" in str(failures.value.exceptions[0])


def test_a_post_with_no_required_field_needs_no_body(stack, document):
    investor, path = stack.new_investor(), "/verification-requests"

    draft = succeeded(investor.post(path))

    assert (draft["status"], draft["documentIds"]) == ("Draft", [])
    assert not document["paths"][investor.base + path]["post"]["requestBody"]["required"]
    refused(investor.patch(f"{path}/{draft['id']}"), 400, "BAD_REQUEST")
    refused(investor.post("/persons"), 400, "BAD_REQUEST")
