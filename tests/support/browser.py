"""Real Chromium, and a tab that records whatever a console must never do."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.programs import ROOT, missing, program
from tests.support.waiting import require_live

# Chromium would otherwise call its makers' hosts.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 30_000
AXE = ROOT / "node_modules/axe-core/axe.min.js"
WATCH_POLICY = """
addEventListener("securitypolicyviolation", (event) => policyViolated(event.violatedDirective))
"""


@contextmanager
def chromium():
    require_live("a browser")
    # The whole browser builds a window for each profile, which costs as much as the test.
    executable = program("chromium-headless-shell")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        yield browser
        browser.close()


class Tab:
    """A page in a profile of its own. `options` are those of Playwright's `new_context`."""

    def __init__(self, browser, origin, **options):
        usual = {"locale": "en-GB", "viewport": {"width": 1440, "height": 860}}
        self.origin = origin
        self.context = browser.new_context(base_url=origin, **usual | options)
        self.requests, self.violations, self.errors = [], [], []
        self.context.on("request", lambda request: self.requests.append(request))
        self.context.expose_function("policyViolated", lambda name: self.violations.append(name))
        self.context.add_init_script(WATCH_POLICY)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def press_russian(self, letter, code):
        """A key of the Russian layout, such as "ф" at "KeyA". Playwright knows only the US one."""
        session = self.context.new_cdp_session(self.page)
        session.send(
            "Input.dispatchKeyEvent",
            {"type": "keyDown", "key": letter, "code": code, "text": letter},
        )
        session.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": letter, "code": code})

    def sees(self, text):
        __tracebackhide__ = True
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def stored(self):
        """All that the page has put in the browser's storage."""
        return self.page.evaluate("({session: {...sessionStorage}, local: {...localStorage}})")

    def axe_findings(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text() if AXE.exists() else missing("axe-core"))
        found = self.page.evaluate("axe.run({preload: false})")["violations"]
        return [(each["id"], node["html"]) for each in found for node in each["nodes"]]

    def misdeeds(self):
        """Script errors, violations of the policy and requests to other origins."""
        foreign = [each.url for each in self.requests if not each.url.startswith(f"{self.origin}/")]
        return self.errors + self.violations + foreign
