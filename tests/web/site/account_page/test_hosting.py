"""The page inside a platform's site, and behind a gateway. The site is the guide's own code."""

import json
import re
import socket
from contextlib import ExitStack, contextmanager

import pytest
from aiohttp.web import Application, AppRunner, Response
from playwright.sync_api import expect

from manage.local.system import HOST
from tests.support.account_page import Phone
from tests.support.clients import succeeded
from tests.support.gateway import behind_gateway
from tests.support.programs import ROOT
from tests.support.scans import PNG
from tests.support.serving import serving

pytestmark = pytest.mark.live

(GUIDE,) = re.findall(r"```html\n(.*?)```", (ROOT / "docs/account.md").read_text(), re.DOTALL)
TOKENS = "<script>const freshToken = async () => tokens.shift(), tokens = {};</script>"


class Site:
    """A platform whose `freshToken` hands out `tokens` in turn."""

    def __init__(self, cleanup):
        listener = cleanup.enter_context(socket.create_server((HOST, 0)))
        self.url, self.page = f"http://{HOST}:{listener.getsockname()[1]}", ""
        app = Application()
        app.router.add_get("/", self._serve)
        cleanup.enter_context(serving(AppRunner(app, access_log=None), listener))

    async def _serve(self, _):
        return Response(text=self.page, content_type="text/html")

    @contextmanager
    def visited(self, browser, stack, *tokens):
        snippet = GUIDE.replace("https://profile.example.com", stack.url)
        self.page = "<meta name=viewport content=width=device-width>"
        self.page += TOKENS.replace("{}", json.dumps(tokens)) + snippet
        phone = Phone(browser, self.url)
        phone.page.goto("/")
        phone.view = phone.page.frame_locator("iframe")
        with phone.context:
            yield phone
        assert phone.errors == []


@pytest.fixture(scope="module")
def sites():
    with ExitStack() as cleanup:
        yield Site(cleanup), Site(cleanup)


@pytest.fixture(scope="module")
def stack(factory, sites):
    listed = {"PIN_FRAME_ORIGINS": f"https://other.example.com, {sites[0].url}/"}
    with factory.stepped(at=None, env=listed) as stack:
        yield stack


def test_the_guides_ten_lines_hand_over_a_token_a_language_and_colours(
    browser, stack, sites, investor
):
    assert len(GUIDE.splitlines()) <= 10
    with sites[0].visited(browser, stack, investor.token) as phone:
        phone.is_at("Здравствуйте, Образец")

        button = phone.button("Заполнить свои данные")
        expect(button).to_have_css("background-color", "rgb(10, 107, 75)")
        stored = button.evaluate("() => sessionStorage.length + localStorage.length")
        assert stored == 0


def test_an_expired_token_is_replaced_in_the_middle_of_a_save(browser, stack, sites, investor):
    renewed = stack.identity.token("investor", investor.id, jti="second")
    with sites[0].visited(browser, stack, investor.token, renewed) as phone:
        phone.tap("Заполнить свои данные")
        phone.fill({"Дата рождения": "01.01.1990"})
        refuse_first_token_on_writes(phone, investor)

        phone.tap("Сохранить")

        phone.sees("Добавить паспорт")


@pytest.mark.parametrize("claims", [{}, {"sub": None}], ids=["with-sub", "without"])
def test_a_save_does_not_go_on_under_another_users_token(browser, new_stack, sites, claims):
    stack = new_stack(at=None, env={"PIN_FRAME_ORIGINS": sites[0].url})
    users = stack.new_investor(), stack.new_investor(FirstName="Другой")
    stack.env["PIN_JWT_USER_CLAIM"] = "uid"
    stack.start()
    investor, other = (stack.user(each.id, uid=each.id, **claims) for each in users)
    with sites[0].visited(browser, stack, investor.token, other.token) as phone:
        phone.tap("Семья", "Добавить члена семьи")
        phone.fill({"Кем вам приходится": "Ребёнок", "Имя": "Анна"})
        refuse_first_token_on_writes(phone, investor)

        phone.tap("Сохранить")

        phone.is_at("Здравствуйте, Другой")
    assert len(succeeded(other.get("/persons"))["items"]) == 1


def test_tokens_that_are_all_refused_are_not_asked_for_without_end(browser, stack, sites):
    expired = [stack.user(exp=1).token for _ in range(10)]
    with sites[0].visited(browser, stack, *expired) as phone:
        phone.sees("Сеанс завершён")

        assert phone.page.evaluate("tokens.length") == 7


def refuse_first_token_on_writes(phone, user):
    def handle(route):
        is_old = route.request.headers["authorization"] == f"Bearer {user.token}"
        if is_old and route.request.method != "GET":
            return route.fulfill(status=401, json={})
        return route.continue_()

    phone.context.route("**/api/**", handle)


def test_a_site_that_is_not_listed_cannot_frame_it(browser, stack, sites, investor):
    with sites[1].visited(browser, stack, investor.token) as phone:
        assert phone.page.frames[1].url.startswith("chrome-error:")


def test_only_the_parent_is_heard(browser, stack, sites, investor):
    other = stack.new_investor(FirstName="Другой")
    with sites[0].visited(browser, stack, investor.token) as phone:
        phone.sees("Образец")
        frame, message = phone.page.frames[1], {"type": "pin-profile:set"}

        frame.evaluate("(data) => postMessage(data)", message | {"token": other.token})
        phone.page.evaluate(
            "(data) => frames[0].postMessage(data, '*')", message | {"language": "en"}
        )

        phone.is_at("Hello, Образец")


def test_by_default_nobody_may_frame_a_page(new_stack):
    anonymous = new_stack().anonymous()

    for page in "/account", "/review", "/ops":
        assert "frame-ancestors 'none'" in anonymous.get(page).headers["Content-Security-Policy"]


@pytest.mark.parametrize("slash", ["", "/"])
def test_the_pages_work_under_a_gateways_path(browser, new_stack, slash):
    stack = new_stack(at=None)
    investor = stack.new_investor()
    investor.add_passport()
    with behind_gateway(stack) as public_url:
        phone = Phone(browser, public_url)
        with phone.context:
            phone.open(investor, f"{public_url}/account{slash}").tap("Russian passport")
            phone.choose_file("page.png", PNG)
            expect(phone.page.locator(".previews img")).to_have_js_property("naturalWidth", 1)

            for page, role, text in ("review", "reviewer", "is empty"), ("ops", "ops", "Jobs"):
                phone.page.goto(f"{public_url}/{page}{slash}#token={stack.staff(role).token}")
                phone.sees(text)
    assert phone.misdeeds() == []
