"""Someone on call at /ops, in Chromium."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.commands import ASYNC, CRASH, create, on_write, outcome
from tests.support.waiting import eventually

NOT_JSON = b"Sealedmark, who is no JSON"


class Operator(Tab):
    def __init__(self, browser, stack, **options):
        super().__init__(browser, stack.url, **options)
        self.stack, self.client = stack, stack.staff("ops")
        self.verdict = self.page.locator(".verdict")
        self.dialog = self.page.get_by_role("dialog")
        self.page.goto(f"/ops#token={self.client.token}")

    def part(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def problem(self, text):
        return self.verdict.get_by_role("listitem").filter(has_text=text)

    def row(self, part, text=""):
        return self.part(part).locator("tbody tr").filter(has_text=text)

    def job(self, name):
        return self.part("Jobs").get_by_role("listitem").filter(has_text=name)

    def confirm(self, loss):
        expect(self.dialog).to_contain_text(loss)
        self.dialog.locator("[type=submit]").click()
        expect(self.dialog).to_have_count(0)

    def finds_all_well(self):
        """Failures and slow answers of the past are forgotten, since processes report them late."""

        def is_well():
            self.stack.sql("DELETE FROM activity")
            assert "good" in self.verdict.get_attribute("class"), self.verdict.inner_text()
            return True

        eventually(is_well)

    def tab_to(self, target):
        """Press Tab until `target` has the focus."""
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            self.press("Tab")
        raise AssertionError(f"Tab does not reach {target}")


@contextmanager
def on_call(browser, stack, **options):
    """It begins with a service that is well, whatever the last test left."""
    stack.sql("DELETE FROM dead_letter; UPDATE command SET cause = NULL")
    operator = Operator(browser, stack, **options)
    try:
        operator.finds_all_well()
        yield operator
    finally:
        operator.context.close()
    assert operator.misdeeds() == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def broken_letters(stack, count):
    """Publish events that can never be applied, and wait until each is a dead letter."""
    letters = "SELECT count(*) FROM dead_letter"
    ((before,),) = stack.sql(letters)
    for _ in range(count):
        stack.publish_raw(None, NOT_JSON)
    stack.until(lambda: stack.sql(letters) == [(before + count,)])


def failed_command(stack, user, name="Проба"):
    """A command that is answered 202, and crashes at each attempt. Gives its id."""
    with on_write(stack, user, CRASH):
        accepted = create(user, name, headers=ASYNC)
        assert outcome(stack, user, accepted)[0] == 500
    return accepted.json()["commandId"]


@contextmanager
def damaged(stack, person_id):
    """One bit of the person's ciphertext is wrong."""
    flip = "UPDATE person SET details = set_byte(details, 20, get_byte(details, 20) # 1)"
    stack.sql(f"{flip} WHERE id = %s", person_id)
    try:
        yield
    finally:
        stack.sql(f"{flip} WHERE id = %s", person_id)
