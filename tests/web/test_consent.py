import pytest

from models.consents import MAX_CONSENTS
from tests.support import kyc
from tests.support.clients import CONSENT, succeeded
from tests.support.family import adult, child
from tests.support.problems import invalid_fields, refused
from tests.support.subjects import export


@pytest.fixture
def person_id(investor):
    return investor.add_person()["id"]


@pytest.fixture
def path(person_id):
    return f"/persons/{person_id}/consent"


def test_each_change_is_shown_published_and_kept(stack, investor, person_id, path):
    second = {"givenBy": "Representative", "textUrl": "https://example.com/consent/2"}
    assert succeeded(investor.get(f"/persons/{person_id}"))["consent"]["status"] == "None"

    answers = investor.post(path, CONSENT), investor.delete(path), investor.post(path, second)

    steps = [succeeded(each)["consent"] for each in answers]
    assert [each["status"] for each in steps] == ["Given", "Withdrawn", "Given"]
    assert steps[0].items() >= (CONSENT | {"recordedBy": "Owner"}).items()
    assert steps[0]["at"] < steps[1]["at"] < steps[2]["at"]
    (exported,) = export(stack, investor.id, "--person", person_id).data["persons"]
    assert (exported["consentHistory"], exported["consent"]) == (steps, steps[-1])
    events = stack.read(key=person_id)
    assert [each.payload["Version"] for each in events] == [1, 2, 3, 4]
    assert not any(b"onsent" in each.value for each in events)


def test_the_same_again_changes_nothing(investor, path):
    answers = [investor.post(path, CONSENT) for _ in range(2)]
    answers += [investor.delete(path) for _ in range(2)]

    assert [succeeded(each)["version"] for each in answers] == [2, 2, 3, 3]


def test_no_edit_of_the_person_rewrites_it(investor, person_id, path):
    withdrawn = succeeded(investor.delete(path))["consent"]
    person = f"/persons/{person_id}"

    invalid_fields(investor.patch(person, {"consents": []}))
    succeeded(investor.patch(person, {"lastName": "Пробникова", "relation": "Other"}))
    succeeded(investor.post(f"{person}/archive"))

    assert succeeded(investor.post(f"{person}/restore"))["consent"] == withdrawn


@pytest.mark.parametrize("whose", ["the person's", "the representative's"])
def test_a_withdrawal_stops_every_snapshot_at_once(investor, crm, whose):
    mother, daughter = adult(investor), child(investor)
    template = daughter.template(representative=mother.acting())
    key = {"Idempotency-Key": template}
    first = succeeded(crm.snapshot(investor.id, template, headers=key))
    who = daughter if whose == "the person's" else mother

    succeeded(investor.delete(f"{who.path}/consent"))

    for headers in key, {}:
        answer = crm.snapshot(investor.id, template, headers=headers)
        assert refused(answer, 409, "CONSENT_WITHDRAWN")["personIds"] == [who.id]
    (shown,) = succeeded(investor.get("/requisite-templates"))["items"]
    assert shown["warnings"] == [{"code": "ConsentMissing", "personId": who.id, "documentId": None}]
    assert shown["usageCount"] == len(succeeded(investor.get("/me/access-log"))["items"]) == 1
    succeeded(investor.post(f"{who.path}/consent", CONSENT))
    assert succeeded(crm.snapshot(investor.id, template, headers=key)) == first


def test_it_stops_a_repeat_after_they_have_left_the_template_for_the_archive(investor, crm):
    mother = adult(investor)
    template = child(investor).template(representative=mother.acting())
    key = {"Idempotency-Key": template}
    succeeded(crm.snapshot(investor.id, template, headers=key))
    succeeded(investor.patch(f"/requisite-templates/{template}", {"representative": None}))
    succeeded(investor.post(f"{mother.path}/archive"))

    succeeded(investor.delete(f"{mother.path}/consent"))

    refused(crm.snapshot(investor.id, template, headers=key), 409, "CONSENT_WITHDRAWN")
    succeeded(crm.snapshot(investor.id, template))
    refused(investor.post(f"{mother.path}/consent", CONSENT), 409, "PERSON_ARCHIVED")


def test_it_stops_them_while_it_is_still_parked(stack, investor, crm, person_id, path):
    hers, own = (investor.add_template(each)["id"] for each in (person_id, investor.self_id))

    with stack.without_worker():
        assert investor.delete(path).status_code == 202
        refused(crm.snapshot(investor.id, hers), 409, "CONSENT_WITHDRAWN")
        succeeded(crm.snapshot(investor.id, own))


def test_a_review_neither_stops_it_nor_ends_by_it(investor):
    application = kyc.submitted(investor)

    succeeded(investor.delete(f"{application.person_path}/consent"))

    assert application.statuses() == ("Pending", "Submitted")


def test_a_full_history_still_takes_a_withdrawal(investor, path):
    for number in range(MAX_CONSENTS):
        succeeded(investor.post(path, CONSENT | {"textUrl": f"https://example.com/{number}"}))

    assert refused(investor.post(path, CONSENT), 409, "LIMIT_REACHED")["kind"] == "consents"
    assert succeeded(investor.delete(path))["consent"]["status"] == "Withdrawn"


def test_a_pasted_address_is_tidied(investor, path):
    typed = {"givenBy": " person", "textUrl": " HTTPS://пример.рф/Согласие?v=2\u200b\n"}

    consent = succeeded(investor.post(path, typed))["consent"]

    assert (consent["givenBy"], consent["textUrl"]) == ("Person", "https://пример.рф/Согласие?v=2")


@pytest.mark.parametrize(
    "url",
    [
        *("example.com/consent", "javascript:alert(1)", "https://", "https://[", "https://a b.ru"),
        *("https://anna:secret@example.com", "https://a.ru:port", "https://a.ru/" + "a" * 500, ""),
    ],
)
def test_what_is_no_web_address_is_refused(investor, path, url):
    assert invalid_fields(investor.post(path, CONSENT | {"textUrl": url})) == {"textUrl"}
