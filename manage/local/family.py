"""The demo investor's family, with all that a contract needs of each of them."""

from typing import Any

from manage.local.caller import Caller

ISSUER = {"issuedBy": "ОБРАЗЕЦ, НЕ ДОКУМЕНТ"}
PASSPORT = ISSUER | {
    "series": "0000",
    "number": "123456",
    "issuedAt": "2015-01-15",
    "divisionCode": "000-001",
}
MARRIAGE = ISSUER | {"series": "I-МЮ", "number": "000001", "issuedAt": "2016-06-04"}
BIRTH = ISSUER | {"series": "II-МЮ", "number": "000002", "issuedAt": "2024-09-10"}
HOME = {"birthPlace": "г. Образцов", "registrationAddress": "г. Образцов, ул. Пробная, д. 1"}
CONSENT_TEXT = "https://example.com/consent/1"


def add_family(investor: Caller) -> str:
    """Returns the id of the investor's own template."""
    own = investor.profile()["selfPersonId"]
    countries = {each["isoCode2"]: each["id"] for each in investor.read("/countries")["items"]}
    home = HOME | {"citizenshipCountryId": countries.get("RU")}
    investor.write("PATCH", f"/persons/{own}", home | {"sex": "Male", "birthDate": "1990-01-01"})

    def add_relative(relation: str, first_name: str, born: str, given_by: str) -> str:
        name = {"lastName": "Образцова", "firstName": first_name, "middleName": "Образцовна"}
        new = home | name | {"relation": relation, "sex": "Female", "birthDate": born}
        person_id = str(investor.write("POST", "/persons", new)["id"])
        consent = {"givenBy": given_by, "textUrl": CONSENT_TEXT}
        investor.write("POST", f"/persons/{person_id}/consent", consent)
        return person_id

    def add_papers(person_id: str, snils: str, **papers: dict[str, str]) -> dict[str, Any]:
        path = f"/persons/{person_id}/documents"
        ids = [
            investor.write("POST", path, {"type": kind, "fields": fields})["id"]
            for kind, fields in (papers | {"Snils": {"number": snils}}).items()
        ]
        return {"personId": person_id, "documentIds": ids}

    wife = add_relative("Spouse", "Проба", "1992-03-05", "Person")
    daughter = add_relative("Child", "Пробочка", "2024-09-01", "Representative")
    his = add_papers(own, "00000000100", PassportRu=PASSPORT, MarriageCertificateRu=MARRIAGE)
    her_passport = PASSPORT | {"number": "654321"}
    hers = add_papers(wife, "00000000200", PassportRu=her_passport, MarriageCertificateRu=MARRIAGE)
    childs = add_papers(daughter, "00000000300", BirthCertificateRu=BIRTH)
    childs["representative"] = his | {"basis": "Parent"}
    templates = [
        investor.write("POST", "/requisite-templates", {"name": name, **chosen})
        for name, chosen in {"Specimen": his, "Spouse": hers, "Child": childs}.items()
    ]
    return str(templates[0]["id"])
