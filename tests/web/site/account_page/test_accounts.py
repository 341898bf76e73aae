"""Accounts that are restricted, not there yet, or damaged."""

import pytest
from playwright.sync_api import expect

from manage.local.identity import GRANTS, user_blocked, user_upserted
from tests.support import family

pytestmark = pytest.mark.live


def test_the_page_offers_only_what_the_account_and_the_token_allow(new_phone, stack):
    managed = stack.new_investor(ContactsManagedBy="Crm")
    phone = new_phone().open(managed)
    phone.tap("Fill in your details")
    expect(phone.field("Last name")).not_to_be_editable()

    fewer = [each for each in GRANTS["investor"]["permissions"] if "requisites" not in each]
    phone = new_phone().open(stack.user(managed.id, permissions=fewer))
    expect(phone.button("Templates")).to_have_count(0)

    employee = stack.new_investor(UserType="Employee")
    phone = new_phone()
    phone.page.goto(f"/account#token={employee.token}")
    phone.tap("Who read my data")
    phone.sees("Nobody has read it")

    stack.publish(user_blocked(employee.id, 2))
    phone.look_again()
    phone.sees("The account is blocked")


def test_a_new_user_waits_for_their_profile(phone, stack):
    user = stack.user()
    phone.page.clock.install()
    phone.page.goto(f"/account#token={user.token}")
    phone.sees("We are setting up your account")

    stack.publish(user_upserted(user.id))
    phone.page.clock.fast_forward("00:06")

    phone.is_at("Hello, Образец")


def test_one_damaged_document_hides_only_its_holders_list(phone, investor, stack):
    investor.add_passport()
    wife = family.adult(investor)
    stack.sql("UPDATE document SET details = details || 'x' WHERE id = %s", wife.document_ids[0])

    phone.open(investor).sees("Russian passport")
    phone.tap("Family", "Образцова")

    phone.sees("Some details cannot be read")
