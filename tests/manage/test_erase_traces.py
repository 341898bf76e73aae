"""Nothing of an erased relative stays behind unseen."""

import re

import pytest

from tests.support import kyc
from tests.support.clients import succeeded
from tests.support.family import MARRIAGE, adult, child
from tests.support.full_account import new_mark
from tests.support.restores import Dump, restored
from tests.support.scans import upload_scan
from tests.support.subjects import REASON, damage, erase, recoverable, stored_files


@pytest.fixture
def wife(investor):
    return adult(investor, lastName="Пробникова", firstName="Алёна", relation="Other")


def listed(stack, member):
    """What the operator is told before the question, by the record's id."""
    command = "erase", member.user.id, "--person", member.id, "--reason", REASON
    asked = stack.run(*command, stdin="n", check=False)
    succeeded(member.user.get(member.path))
    assert "Пробников" not in asked.stdout
    return dict(re.findall(r"^  [a-z]+ ([-0-9a-f]{36}).*?: (.+)", asked.stdout, re.MULTILINE))


def certificate_on(user, person_id, **fields):
    return user.add_document(person_id, "MarriageCertificateRu", **MARRIAGE | fields)["id"]


def documents_of(user):
    path = f"/persons/{user.self_id}/documents?includeArchived=true"
    return [each["id"] for each in succeeded(user.get(path))["items"]]


def test_the_other_copies_of_their_marriage_certificate_go_too(stack, investor, wife):
    own, mark = investor.self_id, new_mark()
    certificate_on(investor, wife.id)
    archived = certificate_on(investor, own, series="ii мю", issuedBy=mark)
    upload_scan(investor, own, archived)
    succeeded(investor.post(f"/persons/{own}/documents/{archived}/archive"))
    copy, second_marriage = (
        certificate_on(investor, own),
        certificate_on(investor, own, number="654321"),
    )
    template = investor.add_template(own, [copy, second_marriage])["id"]
    issued = succeeded(stack.crm().snapshot(investor.id, template))["snapshotId"]

    output = erase(stack, investor.id, "--person", wife.id).stdout

    assert all(f"document {each}, a copy" in output for each in (archived, copy))
    assert (output.count("Certificate: "), output.count(issued)) == (3, 1)
    assert documents_of(investor) == [second_marriage]
    (left,) = succeeded(investor.get("/requisite-templates"))["items"]
    assert left["documentIds"] == [second_marriage]
    stack.tick()
    assert not recoverable(stack, [mark])
    assert not stored_files(stack, investor.id)


def test_a_copy_in_a_decided_request_needs_the_operators_choice(stack, investor, reviewer, wife):
    certificate_on(investor, wife.id)
    copy = certificate_on(investor, investor.self_id, issuedBy=(mark := new_mark()))
    approval = kyc.approved(kyc.submitted(investor, copy), reviewer)

    assert "Choose --kyc" in erase(stack, investor.id, "--person", wife.id, check=False).stderr
    succeeded(investor.get(wife.path))
    erase(stack, investor.id, "--person", wife.id, "--kyc", "erase")

    assert approval.statuses() == ("Outdated", "Outdated")
    assert not recoverable(stack, [mark])


def test_a_restore_erases_a_copy_whose_original_is_newer_than_the_backup(new_stack):
    stack = new_stack()
    user = stack.new_investor()
    certificate_on(user, user.self_id)
    dump, wife = Dump(stack), adult(user)
    certificate_on(user, wife.id)
    erase(stack, user.id, "--person", wife.id)

    restored(stack, dump)

    assert documents_of(user) == []


def test_an_archived_document_that_names_her_is_listed_and_can_be_erased(stack, investor, wife):
    own = investor.self_id
    paper = investor.add_document(own, "Custom", title="Брак", extra={"Жена": "ПРОБНИКОВОЙ А."})
    succeeded(investor.post(f"/persons/{own}/documents/{paper['id']}/archive"))

    assert "one of their names" in listed(stack, wife)[paper["id"]]

    erase(stack, investor.id, "--person", wife.id)
    erase(stack, investor.id, "--document", paper["id"])
    assert not recoverable(stack, ["ПРОБНИКОВОЙ"])


def test_every_place_where_text_tells_of_her_is_listed_and_no_other(
    stack, investor, reviewer, wife
):
    own, daughter = investor.self_id, child(investor, firstName="Мария")
    investor.add_passport(wife.id, number="777123")
    wife.template(contacts={"phone": "+7 900 111-22-33"})
    wife.change(lastName="Новикова")
    certificate, snils = daughter.document_ids
    mother = {"fields": {"mother": "Пробникова"}}
    succeeded(investor.patch(f"{daughter.path}/documents/{certificate}", mother))
    upload_scan(investor, daughter.id, snils, name="от_Алены.png")
    mentions = [
        *daughter.document_ids,
        investor.add_template(name="С Алёной")["id"],
        investor.add_template(contacts={"phone": "8 900 111 22 33"})["id"],
        investor.add_document(own, "Custom", title="Согласие, паспорт 777 123")["id"],
        kyc.rejected(kyc.submitted(investor), reviewer, comment="Это паспорт Новиковой").id,
    ]
    investor.add_template(name="Для себя")
    licence = investor.add_document(own, "Custom", title="Справка")["id"]
    twice = investor.add_person(firstName="Алена", lastName="Другая")["id"]
    damaged = investor.add_document(own, "Inn", number="500100732259")["id"]
    damage(stack, "document", "details", damaged)

    found = listed(stack, wife)

    assert found.keys() == {*mentions, licence, twice, damaged}
    assert all("one of their names" in found[each] for each in mentions)
    assert "of its type" in found[licence]
    assert "same person" in found[twice]
    assert "damaged" in found[damaged]


def test_a_repeat_reaches_a_copy_that_was_kept_in_a_request(stack, investor, reviewer, wife):
    certificate_on(investor, wife.id)
    copy = certificate_on(investor, investor.self_id, issuedBy=(mark := new_mark()))
    kyc.approved(kyc.submitted(investor, copy), reviewer)
    template = investor.add_template(document_ids=[copy])["id"]
    issued = succeeded(stack.crm().snapshot(investor.id, template))["snapshotId"]
    erase(stack, investor.id, "--person", wife.id, "--kyc", "keep")
    assert recoverable(stack, [mark])

    again = erase(stack, investor.id, "--person", wife.id, "--kyc", "erase")

    assert issued in again.stdout
    assert not recoverable(stack, [mark])


def test_a_childs_erasure_leaves_the_parents_certificate(stack, investor):
    daughter, own = child(investor, "2014-01-01"), certificate_on(investor, investor.self_id)
    certificate_on(investor, daughter.id)

    assert own in listed(stack, daughter)
    erase(stack, investor.id, "--person", daughter.id)

    assert documents_of(investor) == [own]


def test_contacts_in_a_template_that_she_represents_are_listed(stack, investor, wife):
    daughter = child(investor)
    hers = daughter.template(representative=wife.acting(), contacts={"phone": "+79001112233"})
    bare = daughter.template(representative=wife.acting())

    found = listed(stack, wife)

    assert "its contacts may be theirs" in found[hers]
    assert bare not in found


def test_a_short_name_is_found_in_another_case(stack, investor):
    template = investor.add_template(name="Квартира для Яны")["id"]

    assert template in listed(stack, adult(investor, firstName="Яна"))


def test_the_operator_is_told_when_her_name_cannot_be_searched_for(stack, investor, wife):
    damage(stack, "person", "details", wife.id)

    assert "not searched for their name" in erase(stack, investor.id, "--person", wife.id).stdout
