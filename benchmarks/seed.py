"""Filling a database with families, encrypted by the real models and inserted in bulk."""

import logging
import multiprocessing
import os
import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

import click
from psycopg2.extras import execute_values

from contracts.identity import UserUpserted
from contracts.kit.values import Status
from contracts.person import Relation
from contracts.template import Contacts
from infra.database import db, transaction
from infra.logs import configure_logs
from manage.opening import open_ready_services
from models.document import Document, DocumentDetails
from models.household import MAX_PERSONS
from models.person import MAX_DOCUMENTS, Person
from models.person_details import PersonDetails
from models.profile import Profile
from models.reminders import Reminders
from models.template import Template, TemplateDetails

CHUNK = 500
NAMES = "Образцов", "Образец", "Образцович"


@dataclass(frozen=True)
class Seeded:
    user: str
    person: str
    template: str


def seed(stack, count):
    """Each account has `Self` with three documents and a template, and up to three relatives."""
    chunks = [range(first, min(first + CHUNK, count)) for first in range(0, count, CHUNK)]
    spawn = multiprocessing.get_context("spawn")
    accounts = []
    with (
        spawn.Pool(os.cpu_count(), _take_settings, [stack.environment()]) as pool,
        click.progressbar(length=count, label=f"Seeding {count:,} accounts") as bar,
    ):
        for seeded in pool.imap(_seed_chunk, chunks):
            accounts += seeded
            bar.update(len(seeded))
    stack.sql("VACUUM ANALYZE")
    return accounts


def seed_large(stack, persons, documents, extra):
    """One account of so many persons, each with so many documents. Returns its id."""
    spawn = multiprocessing.get_context("spawn")
    with spawn.Pool(1, _take_settings, [stack.environment()]) as pool:
        return pool.apply(_seed_large, (persons, documents, extra))


def _take_settings(environment):
    os.environ.update(environment)
    configure_logs("seed", logging.WARNING)


def _seed_chunk(numbers):
    with open_ready_services():
        families = [_family(number) for number in numbers]
    tables = defaultdict(list)
    for family in families:
        for row in family:
            tables[type(row)].append(row)
    with transaction():
        for table in (Profile, Person, Document, Template):
            _insert(table, tables[table])
    return [Seeded(str(each[0].id), str(each[1].id), str(each[2].id)) for each in families]


def _seed_large(persons, documents, extra):
    """Those past the limits on active ones are archived."""

    def status(number, limit):
        return Status.ACTIVE if number < limit else Status.ARCHIVED

    with open_ready_services():
        profile = _family(0)[0]
        with transaction():
            _insert(Profile, [profile])
        for place in range(persons):
            person = _person(profile, Relation.CHILD if place else Relation.SELF, date(1990, 1, 1))
            person.status = status(place, MAX_PERSONS)
            person.documents_count = min(documents, MAX_DOCUMENTS)
            papers = []
            for number in range(documents):
                values = {"title": "Справка", "number": str(number), "extra": extra}
                papers.append(_document(person, DocumentDetails("Custom", None, values)))
                papers[-1].status = status(number, MAX_DOCUMENTS)
            with transaction():
                _insert(Person, [person])
                _insert(Document, papers)
    return str(profile.id)


def _family(number):
    """Starts with the profile, `Self` and the template."""
    chance = random.Random(number)
    profile = _stamped(Profile(has_had_self=True))
    profile.take_new_key()
    contacts = (f"specimen{number}@example.com", "+79000000000")
    user = UserUpserted(profile.id, 1, "Investor", "Self", "Active", *NAMES, *contacts)
    profile.version = 0
    profile.follow(user, blocked=False)
    profile.version = 1

    relatives = [Relation.SPOUSE, Relation.CHILD, Relation.CHILD][: chance.randrange(4)]
    persons, documents = [], []
    for relation in (Relation.SELF, *relatives):
        born = date(1982, 1, 1) + timedelta(chance.randrange(4000))
        person = _person(profile, relation, born)
        own = _papers(chance)[: 3 if relation is Relation.SELF else 1]
        documents += [_document(person, details) for details in own]
        person.documents_count = len(own)
        persons.append(person)

    chosen = [document.id for document in documents[:2]]
    template = Template(
        owner_id=profile.id, person_id=persons[0].id, document_ids=chosen, is_default=True
    )
    template.holder = profile
    template.fill(TemplateDetails("Основной", Contacts(address="г. Образцов, ул. Пробная, д. 1")))
    return [profile, persons[0], _stamped(template), *persons[1:], *documents]


def _person(profile, relation, born):
    person = _stamped(Person(owner_id=profile.id, relation=relation))
    person.take_new_key()
    person.fill(PersonDetails(*NAMES, born))
    return person


def _papers(chance):
    def digits(count):
        return f"{chance.randrange(10**count):0{count}}"

    passport = {
        "series": digits(4),
        "number": digits(6),
        "issuedAt": "2015-03-05",
        "issuedBy": "Отдел образцов по Пробному району",
        "divisionCode": "770-001",
        "registrationAddress": "г. Образцов, ул. Пробная, д. 1, кв. 1",
    }
    return [
        DocumentDetails("PassportRu", None, passport),
        DocumentDetails("Inn", None, {"number": digits(12)}),
        DocumentDetails("Snils", None, {"number": digits(11)}),
    ]


def _document(person, details):
    document = Document(owner_id=person.owner_id, person_id=person.id)
    document.holder = person
    document.fill(details)
    document.write(Document.reminders, Reminders.draw())
    return document


def _stamped(row):
    row.version, row.updated_at = 1, row.created_at
    row.created_by = row.updated_by = "seed"
    return row


def _insert(table, rows):
    columns = table._meta.sorted_fields
    names = ", ".join(column.column_name for column in columns)
    values = [[column.db_value(getattr(row, column.name)) for column in columns] for row in rows]
    statement = f"INSERT INTO {table._meta.table_name} ({names}) VALUES %s"
    db.flush()  # BEGIN, which also sets the schema
    execute_values(db.cursor(), statement, values, page_size=CHUNK)
