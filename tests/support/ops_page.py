"""The verdict at /ops, as it is drawn now and as it was at each of the page's polls."""

from typing import NamedTuple

from tests.support.alerting import SUBJECTS, Alert
from tests.support.browser import Tab

# A line does not show its subject, which is taken from the answer that had its title.
WATCH = """
const subjects = new Map();
const toneOf = (node) => ["good", "warn", "bad"].find((tone) => node?.classList.contains(tone));
const problemOf = (line) => ({
  name: line.innerText.match(/Profile([A-Z]\\w+)/)[1],
  subject: [...subjects].find(([title]) => line.textContent.includes(title))?.[1] ?? null,
  tone: toneOf(line),
  text: line.innerText,
});
window.look = () => {
  const verdict = document.querySelector("section.verdict");
  const problems = [...(verdict?.querySelectorAll("li") ?? [])].filter(toneOf).map(problemOf);
  return { at: Date.now() / 1000, tone: toneOf(verdict), problems };
};
window.polls = [];
const trueFetch = fetch;
window.fetch = async (address, options) => {
  if (!address.endsWith("/ops/verdict")) return trueFetch(address, options);
  polls.push(look());
  const response = await trueFetch(address, options);
  const { findings = [] } = await response.clone().json();
  for (const { title, subject } of findings) subjects.set(title, subject);
  return response;
};
"""


class Look(NamedTuple):
    """`lines` are the problems that are not acknowledged, each with its text."""

    at: float
    tone: str
    lines: list[tuple[Alert, str]]

    @property
    def alerts(self):
        return {alert for alert, _ in self.lines}


class OpsTab(Tab):
    def __init__(self, browser, stack):
        super().__init__(browser, stack.url)
        self.context.add_init_script(f"{{{WATCH}}}")
        self.page.goto(f"/ops#token={stack.staff('ops').token}")

    def look(self):
        return _look(**self.page.evaluate("look()"))

    def polls(self, since):
        """What was drawn each time that the page asked again."""
        found = self.page.evaluate("(since) => polls.filter(({ at }) => at > since)", since)
        return [_look(**each) for each in found]

    def remedy(self, alert, button):
        lines = self.page.get_by_role("region", name="Verdict").get_by_role("listitem")
        lines.filter(has_text=f"Profile{alert}").get_by_role("button", name=button).click()


def _look(at, tone, problems):
    return Look(at, tone, [_line(**each) for each in problems])


def _line(name, subject, tone, text):
    return Alert(name, subject if name in SUBJECTS else None, tone), text
