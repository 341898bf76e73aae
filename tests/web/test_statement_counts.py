"""The hot operations cost a fixed number of SQL statements, up to a hundred documents."""

import re

import pytest

from tests.support.clients import succeeded

# Without BEGIN, its settings and COMMIT, nor a new connection's SHOW, and with the gate that goes
# along with BEGIN. A write's include its lock, the schema's check and its audit record.
OPERATIONS = {
    "getMyProfile": (3, lambda at: at.user.get("/me")),
    "listPersons": (3, lambda at: at.user.get("/persons")),
    "listPersonsWithDocuments": (5, lambda at: at.user.get("/persons?include=documents")),
    "listPersonDocuments": (5, lambda at: at.user.get(f"{at.person}/documents")),
    "listRequisiteTemplates": (5, lambda at: at.user.get("/requisite-templates")),
    "updatePerson": (11, lambda at: at.user.patch(at.person, {"middleName": "Пробович"})),
    "addPersonDocument": (15, lambda at: at.user.post(f"{at.person}/documents", custom("new"))),
    "getRequisiteSnapshot": (10, lambda at: at.crm.snapshot(at.user.id, at.template)),
}

_ENTRY = re.compile(r"\[(\d+)\] LOG:  statement: (.*?)(?=^\d{4}-\d\d-\d\d |\Z)", re.M | re.S)


def custom(number):
    return {"type": "Custom", "fields": {"title": "Справка", "number": str(number)}}


class Furnished:
    def __init__(self, stack, size):
        self.user, self.crm = stack.new_investor(), stack.crm()
        self.person = f"/persons/{self.user.self_id}"
        documents = [
            succeeded(self.user.post(f"{self.person}/documents", custom(n))) for n in range(size)
        ]
        for _ in range(size - 1):
            self.user.add_passport(self.user.add_person()["id"])
            self.user.add_template()
        self.template = self.user.add_template(document_ids=[each["id"] for each in documents])[
            "id"
        ]


@pytest.fixture(scope="module")
def stack(factory):
    with factory.stepped(started=False) as stack:
        stack.sql(f"ALTER DATABASE {stack.database} SET log_statement = 'all'")
        stack.start()
        yield stack


@pytest.fixture(scope="module", params=[1, 8], ids=["one of each", "eight of each"])
def account(stack, request):
    return Furnished(stack, request.param)


def statements_about(user_id, log):
    """Those of the transactions that name the user, which leaves out heartbeats and the like."""
    by_connection = {}
    for connection, text in _ENTRY.findall(log):
        by_connection[connection] = f"{by_connection.get(connection, '')}; {text.strip()}"
    transactions = [each for text in by_connection.values() for each in text.split("; COMMIT")]
    named = [each for each in transactions if user_id in each]
    return [s for each in named for s in each.split("; ") if s and not s.startswith("BEGIN")]


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_sends_its_known_number_of_statements(stack, account, name):
    expected, call = OPERATIONS[name]
    start = len(stack.postgres.output())

    succeeded(call(account))

    sent = statements_about(account.user.id, stack.postgres.output()[start:])
    assert len([each for each in sent if not each.startswith(("SET", "SHOW"))]) == expected, sent
