"""A ciphertext's length tells neither a document's type nor a name's length."""

from contracts.document_types import DOCUMENT_TYPES
from infra.countries import country_id
from tests.contracts.support import example
from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.commands import ASYNC
from tests.support.full_account import decrypt_everything

FULLEST = {"issuedBy": "Ж" * 300, "birthPlace": "Ж" * 300, "registrationAddress": "Ж" * 500}


def test_a_columns_ciphertexts_all_have_one_length(stack, crm):
    for number, (name, filled) in enumerate([("Ю", {}), ("名" * 100, {}), ("Ю", FULLEST)]):
        user = stack.new_investor(LastName=name, FirstName=name, MiddleName=name)
        kyc.submitted(user, **filled)
        template = user.add_template(name=name)
        succeeded(crm.snapshot(user.id, template["id"], headers={"Idempotency-Key": str(number)}))
    documents = f"/persons/{user.add_person(birthDate=None)['id']}/documents"
    with stack.without_worker():
        for code, kind in zip(["AM", "AZ"] * len(DOCUMENT_TYPES), DOCUMENT_TYPES, strict=False):
            new = {"type": kind, "fields": example(kind)}
            if DOCUMENT_TYPES[kind].needs_country:
                new["countryId"] = str(country_id(code))
            assert user.post(documents, new, headers=ASYNC).status_code == 202
    parked, messages = decrypt_everything(stack), list(stack.mailbox.waiting)
    stack.work()
    assert len(succeeded(user.get(documents))["items"]) == len(DOCUMENT_TYPES)

    cells = parked + decrypt_everything(stack)
    for column in {cell.place[:2] for cell in cells}:
        assert len({len(cell.sealed) for cell in cells if cell.place[:2] == column}) == 1, column
    assert len(set(map(len, messages))) == 2  # by queue: a country goes to the handbook's
