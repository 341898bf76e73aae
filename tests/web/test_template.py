"""Requisite templates."""

from uuid import uuid4

from contracts.access import Permission
from tests.support.clients import succeeded
from tests.support.problems import invalid_fields, refused

TEMPLATES = "/requisite-templates"


def defaults(user):
    listed = succeeded(user.get(f"{TEMPLATES}?includeArchived=true"))["items"]
    return [template["id"] for template in listed if template["isDefault"]]


def test_a_template_is_created_with_tidy_contacts_which_a_patch_merges(investor):
    contacts = {"email": "specimen@EXAMPLE.com", "phone": "8 (900) 123-45-67"}
    template = investor.add_template(name=" Для  сделок ", contacts=contacts)

    assert template == template | {
        "name": "Для сделок",
        "documentIds": [],
        "contacts": {"email": "specimen@example.com", "phone": "+79001234567", "address": None},
        "status": "Active",
        "usageCount": 0,
        "lastUsedAt": None,
    }
    changes = {"contacts": {"email": None, "address": "Образцово"}}
    changed = succeeded(investor.patch(f"{TEMPLATES}/{template['id']}", changes))
    assert changed["contacts"] == {"email": None, "phone": "+79001234567", "address": "Образцово"}


def test_the_person_and_the_documents_are_active_and_belong_together(stack, investor):
    me, spouse, gone = investor.self_id, investor.add_person()["id"], investor.add_person()["id"]
    mine, old = investor.add_passport()["id"], investor.add_passport()["id"]
    succeeded(investor.post(f"/persons/{gone}/archive"))
    succeeded(investor.post(f"/persons/{me}/documents/{old}/archive"))
    stranger = stack.new_investor()
    existing = f"{TEMPLATES}/{investor.add_template(me, [mine])['id']}"

    for person_id, document_ids in (
        (gone, []),
        (str(uuid4()), []),
        (stranger.self_id, []),
        (spouse, [mine]),
        (me, [old]),
        (me, [stranger.add_passport()["id"]]),
    ):
        body = {"name": "Новый", "personId": person_id, "documentIds": document_ids}
        assert invalid_fields(investor.post(TEMPLATES, body))
        assert invalid_fields(investor.patch(existing, body))
    assert invalid_fields(investor.patch(existing, {"personId": spouse}))


def test_setting_contacts_needs_its_own_permission(stack, investor):
    user = stack.user(investor.id, permissions=[Permission.REQUISITES_MANAGE])
    path = f"{TEMPLATES}/{user.add_template(investor.self_id)['id']}"
    contacts = {"contacts": {"address": "Образцово"}}

    new = {"name": "Новый", "personId": investor.self_id} | contacts
    refused(user.post(TEMPLATES, new), 403, "FORBIDDEN")
    refused(user.patch(path, contacts), 403, "FORBIDDEN")
    succeeded(user.patch(path, {"name": "Другой"}))


def test_names_are_unique_among_active_templates_in_any_case(investor):
    first = f"{TEMPLATES}/{investor.add_template(name='Ёлка')['id']}"
    second = f"{TEMPLATES}/{investor.add_template()['id']}"

    twin = {"name": "ёЛКА ", "personId": investor.self_id}
    refused(investor.post(TEMPLATES, twin), 409, "TEMPLATE_NAME_TAKEN")
    refused(investor.patch(second, twin), 409, "TEMPLATE_NAME_TAKEN")
    succeeded(investor.patch(first, twin))

    succeeded(investor.post(f"{first}/archive"))
    succeeded(investor.patch(second, twin))


def test_the_first_template_is_the_default_until_another_is_chosen(investor):
    first, second = (investor.add_template()["id"] for _ in range(2))
    assert defaults(investor) == [first]

    for chosen in second, second, first:
        assert succeeded(investor.post(f"{TEMPLATES}/{chosen}/default"))["isDefault"]
        assert defaults(investor) == [chosen]


def test_archiving_the_default_passes_it_to_the_most_recently_used(investor, crm):
    first, _, recent, frequent, _ = (investor.add_template()["id"] for _ in range(5))
    for used in frequent, frequent, recent:
        succeeded(crm.snapshot(investor.id, used))

    succeeded(investor.post(f"{TEMPLATES}/{first}/archive"))

    assert defaults(investor) == [recent]


def test_an_archived_template_is_out_of_lists_and_not_edited(investor):
    path = f"{TEMPLATES}/{investor.add_template()['id']}"
    succeeded(investor.post(f"{path}/archive"))

    assert succeeded(investor.get(TEMPLATES))["items"] == []
    for response in (
        investor.patch(path, {"name": "Другой"}),
        investor.post(f"{path}/default"),
        investor.post(f"{path}/archive"),
    ):
        refused(response, 409, "TEMPLATE_ARCHIVED")
    assert investor.add_template()["isDefault"]


def test_twenty_templates_may_be_active_and_two_hundred_fit_with_the_archived(investor):
    me = investor.self_id
    one_more = {"name": "Лишний", "personId": me}
    *_, last = [investor.add_template(me) for _ in range(20)]
    refused(investor.post(TEMPLATES, one_more), 409, "LIMIT_REACHED")

    for _ in range(180):
        succeeded(investor.post(f"{TEMPLATES}/{last['id']}/archive"))
        last = investor.add_template(me)
    succeeded(investor.post(f"{TEMPLATES}/{last['id']}/archive"))
    refused(investor.post(TEMPLATES, one_more), 409, "LIMIT_REACHED")
