"""Relatives who lack nothing for a deal, so that a test can take one thing away."""

from dataclasses import dataclass
from itertools import count

from infra.countries import country_id
from tests.support.clients import CONSENT, User, succeeded

WHOLE = {
    "sex": "Female",
    "birthPlace": "г. Образцов",
    "registrationAddress": "г. Образцов, ул. Пробная, д. 1",
    "citizenshipCountryId": str(country_id("RU")),
}
MARRIAGE = {"series": "II-МЮ", "number": "123456", "issuedAt": "2015-06-06"}
_numbers = count(100)


@dataclass(frozen=True)
class Member:
    """`document_ids` are those of an identity document and a SNILS."""

    user: User
    id: str
    document_ids: list

    @property
    def path(self):
        return f"/persons/{self.id}"

    def change(self, **values):
        return succeeded(self.user.patch(self.path, values))

    def add(self, kind, **fields):
        return self.user.add_document(self.id, kind, **fields)["id"]

    def acting(self, basis="Parent", *more_ids):
        return {"personId": self.id, "documentIds": [*self.document_ids, *more_ids], "basis": basis}

    def template(self, *more_ids, **fields):
        return self.user.add_template(self.id, [*self.document_ids, *more_ids], **fields)["id"]


def adult(user, **values):
    person_id = user.add_person(**WHOLE | values)["id"]
    return _furnished(user, person_id, user.add_passport(person_id))


def child(user, born="2020-01-01", **values):
    person_id = user.add_person(**WHOLE | {"relation": "Child", "birthDate": born} | values)["id"]
    fields = {"series": "IV-МЮ", "number": f"{next(_numbers):06}", "issuedAt": born}
    return _furnished(user, person_id, user.add_document(person_id, "BirthCertificateRu", **fields))


def _furnished(user, person_id, identity):
    snils = user.add_document(person_id, "Snils", number=f"{next(_numbers):09}00")
    succeeded(user.post(f"/persons/{person_id}/consent", CONSENT))
    return Member(user, person_id, [identity["id"], snils["id"]])
