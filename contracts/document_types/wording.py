"""What a form calls the fields that several types of document have."""

from contracts.kit.values import Value, Words


class Wording(Value):
    """`example` is for free text, which has one in each language. Other fields carry their own."""

    name: str
    label: Words
    example: Words | None = None


def issued_by(example: Words) -> Wording:
    return Wording("issuedBy", Words("Issued by", "Кем выдан"), example)


NUMBER = Wording("number", Words("Number", "Номер"))
BIRTH_PLACE = Wording(
    "birthPlace", Words("Place of birth", "Место рождения"), Words("Moscow", "г. Москва")
)
ADDRESS = Wording(
    "registrationAddress",
    Words("Registered address", "Адрес регистрации"),
    Words("1 Sample Street, Moscow", "г. Москва, ул. Примерная, д. 1"),
)
COMMON = (
    Wording("series", Words("Series", "Серия")),
    NUMBER,
    Wording("personalNumber", Words("Personal number", "Личный номер")),
    Wording("issuedAt", Words("Date of issue", "Дата выдачи")),
    Wording("expiresAt", Words("Valid until", "Действует до")),
    issued_by(Words("Ministry of Internal Affairs", "МВД")),
    Wording("recordNumber", Words("Record number", "Номер актовой записи")),
    BIRTH_PLACE,
    ADDRESS,
)
