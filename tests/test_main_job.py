"""Identity event, person with a passport, template, CRM snapshot, events on Kafka."""

import pytest

from manage.local.identity import user_upserted
from tests.support.clients import succeeded
from tests.support.waiting import eventually

pytestmark = pytest.mark.live

PASSPORT = {
    "series": "4500",
    "number": "123456",
    "issuedAt": "2015-01-15",
    "issuedBy": "Отдел образцов",
    "divisionCode": "770-001",
}


def test_a_new_investors_passport_reaches_crm_and_each_version_reaches_kafka(broker, live_stack):
    stack = live_stack(broker=broker)
    investor = stack.user()
    assert investor.get("/me").json()["code"] == "PROFILE_NOT_FOUND"

    stack.publish(user_upserted(investor.id, LastName="Образцова", FirstName="Проба"))
    person_id = eventually(investor.profile)["selfPersonId"]
    succeeded(investor.patch(f"/persons/{person_id}", {"birthDate": "1990-01-01"}))
    passport = investor.add_document(person_id, "PassportRu", **PASSPORT)
    template = investor.add_template(person_id, [passport["id"]])
    snapshot = succeeded(stack.crm().snapshot(investor.id, template["id"]))

    assert "123456" not in str(passport)
    assert snapshot["person"]["lastName"] == "Образцова"
    assert snapshot["person"]["birthDate"] == "1990-01-01"
    assert snapshot["person"]["version"] == 3
    (document,) = snapshot["documents"]
    assert document["fields"].items() >= PASSPORT.items()

    eventually(lambda: len(stack.read(key=person_id)) >= 3)
    records = stack.read(key=person_id)
    person = {"Id": person_id, "OwnerUserId": investor.id, "Relation": "Self", "Status": "Active"}
    assert [record.payload for record in records] == [
        person | {"DocumentsCount": 0, "Version": 1},
        person | {"DocumentsCount": 0, "Version": 2},
        person | {"DocumentsCount": 1, "Version": 3},
    ]
    assert {record.event["Type"] for record in records} == {"pin.profile.person-upserted"}
    assert len({record.event["MessageId"] for record in records}) == 3
    assert all("traceparent" in record.headers for record in records)
