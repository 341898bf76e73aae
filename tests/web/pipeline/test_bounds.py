"""Input that would cost far more than its size, and records that would pile up for good."""

from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused


def test_a_language_header_made_to_backtrack_is_answered(investor):
    headers = {"Accept-Language": "ru" + "_" * 5000 + "!"}

    response = investor.get("/nowhere", headers=headers)

    assert response.headers["Content-Language"] == "en"


def test_a_heap_of_marks_on_one_letter_is_refused_and_a_few_are_not(investor):
    heap = {"type": "Custom", "fields": {"title": "a" + "\u0301\u0316" * 16}}
    few = {"type": "Custom", "fields": {"title": "a" + "\u0301\u0316" * 15}}
    documents = f"/persons/{investor.self_id}/documents"

    assert invalid_fields(investor.post(documents, heap)) == {"fields.title"}
    succeeded(investor.post(documents, few))


def test_a_long_list_gives_a_short_answer(investor):
    def errors(count):
        response = investor.post("/verification-requests", {"documentIds": [1] * count})
        return [error["code"] for error in refused(response, 422, "VALIDATION_FAILED")["errors"]]

    assert errors(201) == ["TooMany"]
    assert errors(200) == ["WrongType"] * 50


def test_an_account_makes_at_most_200_verification_requests(stack, investor):
    first = succeeded(investor.post("/verification-requests"))
    succeeded(investor.post(f"/verification-requests/{first['id']}/revoke"))
    stack.sql(
        """
        INSERT INTO verification (id, owner_id, version, created_at, created_by, updated_at,
                                  updated_by, status, document_ids)
        SELECT gen_random_uuid(), owner_id, version, created_at, created_by, updated_at,
               updated_by, status, document_ids
        FROM verification, generate_series(1, 198) WHERE id = %s
        """,
        first["id"],
    )
    last = succeeded(investor.post("/verification-requests"))
    succeeded(investor.post(f"/verification-requests/{last['id']}/revoke"))

    refused(investor.post("/verification-requests"), 409, "LIMIT_REACHED")
