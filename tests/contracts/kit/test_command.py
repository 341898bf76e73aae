"""A command's body, path and payload are held to each other where they are declared."""

from uuid import UUID

import pytest

from contracts.fields import Name
from contracts.fields.schema import Input
from contracts.kit.command import Command, Payload
from contracts.kit.values import Value, require_fields
from contracts.person import PersonInput
from models.person import PersonDetails
from web.pipeline.declare import command


class Renaming(Payload):
    person_id: UUID
    name: str


def declare(**fields):
    return Command("rename", "Rename.", Renaming, Value, body=Input.from_dict(fields)())


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"name": Name(required=True), "nickname": Name()}, "lacks the body's `nickname`"),
        ({"name": Name()}, "only the payload requires `name`"),
        ({"name": Name(required=True, allow_none=True)}, "lets `name` be null"),
    ],
)
def test_a_body_that_its_payload_cannot_take_is_refused(fields, told):
    with pytest.raises(TypeError, match=told):
        declare(**fields)


def test_each_field_of_a_payload_comes_from_the_body_or_the_path():
    whole = declare(name=Name(required=True))
    assert command("POST", "/{personId}", whole, needs=None).path_ids == ["personId"]

    for path, declared, odd in (
        ("/{personId}", declare(), "name"),
        ("/", whole, "person_id"),
        ("/{personId}/{fileId}", whole, "file_id"),
    ):
        with pytest.raises(TypeError, match=f"disagree on ..{odd}"):
            command("POST", path, declared, needs=None)


def test_a_persons_field_that_would_be_taken_and_not_stored_is_refused():
    class Grown(PersonInput, kw_only=True):
        nickname: str | None = None

    with pytest.raises(TypeError, match=r"PersonDetails lacks \['nickname"):
        require_fields(Grown, PersonDetails, but=["citizenship_country_id"])
