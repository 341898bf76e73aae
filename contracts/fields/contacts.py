"""Phone numbers, and e-mail and web addresses, as people type them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import phonenumbers
from marshmallow import ValidationError, validate

from contracts.errors import Reason
from contracts.fields.schema import refuse
from contracts.fields.text import ParsedText, Text, plain, preferably

NOT_A_PHONE = Reason(
    "A phone number takes digits and a leading plus, with no letters or extension.",
    "В номере телефона допустимы цифры и плюс в начале, без букв и добавочного номера.",
    "InvalidCharacter",
)
NO_SUCH_PHONE = Reason(
    "No phone has such a number: check the country code and the count of digits.",
    "Такого номера не бывает: проверьте код страны и количество цифр.",
    "InvalidFormat",
)
MAYBE_SHORT = Reason(
    "The number may lack a digit. If it is whole, write +7 before it.",
    "Возможно, в номере не хватает цифры. Если он полный, добавьте в начале +7.",
    "AmbiguousPhone",
)
NOT_AN_EMAIL = Reason(
    "An e-mail address needs a name, the @ sign and a domain, with no spaces.",
    "В адресе электронной почты нужны имя, знак @ и домен, без пробелов.",
    "InvalidFormat",
)
NOT_A_URL = Reason(
    "Give the page's whole address, from https:// on, with no spaces or password.",
    "Укажите полный адрес страницы, начиная с https://, без пробелов и пароля.",
    "InvalidFormat",
)

# Anything shorter may be a Russian mobile number with a digit too many.
_FOREIGN_WITHOUT_PLUS = re.compile("37[34][0-9]{8}|[1-69][0-9]{11,}")


class Phone(ParsedText[str]):
    """A phone number, stored in E.164. One with no country code is read as dialled in Russia."""

    def describe(self) -> dict[str, object]:
        return {
            "description": "A phone number in any usual spelling; +7 is assumed. Kept in E.164.",
            "example": "+79001234567",
        }

    def parse(self, text: str) -> str:
        dialled = re.sub(r"[ ()./-]", "", plain(text))
        # phonenumbers would read letters as the digits on their keys.
        if not re.fullmatch(r"\+?[0-9]+", dialled):
            raise refuse(NOT_A_PHONE)
        for spelling, region in _readings(dialled):
            if number := _valid(spelling, region):
                if _may_lack_a_digit(plain(text), dialled):
                    raise refuse(MAYBE_SHORT)
                return number
        raise refuse(NO_SUCH_PHONE)


def _valid(spelling: str, region: str | None) -> str | None:
    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(spelling, region)
        if phonenumbers.is_valid_number(number):
            return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return None


def _may_lack_a_digit(typed: str, dialled: str) -> bool:
    """In ten digits, a first 7 or 8 is a prefix or begins the area code. A group of three tells."""
    is_unclear = re.fullmatch("[78][0-9]{9}", dialled) and not re.match(r"\(?[0-9]{3}\b", typed)
    return bool(is_unclear and _valid(f"+7{dialled[1:]}0", None))


def _readings(dialled: str) -> Iterator[tuple[str, str | None]]:
    yield dialled, "RU"
    if dialled.startswith("80"):
        yield dialled, "BY"
    if dialled.startswith("00"):
        yield f"+{dialled[2:]}", None
    if _FOREIGN_WITHOUT_PLUS.fullmatch(dialled):
        yield f"+{dialled}", None


class Email(Text):
    """An address with its domain in lower case. The part before @ may be case-sensitive."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(254, **kwargs)

    def describe(self) -> dict[str, object]:
        return {
            **preferably(format="email"),
            "description": "An e-mail address.",
            "example": "anna@example.com",
        }

    def parse(self, text: str) -> str:
        mailbox, _, domain = text.rpartition("@")
        address = super().parse(f"{mailbox}@{domain.lower()}")
        if " " in address or "." not in domain:
            raise refuse(NOT_AN_EMAIL)
        try:
            return validate.Email()(address)
        except ValidationError:
            raise refuse(NOT_AN_EMAIL) from None


class Url(Text):
    """The address of a web page. The service never opens it."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(500, **kwargs)

    def describe(self) -> dict[str, object]:
        return {
            "description": f"An http or https address of up to {self.max_length} characters.",
            "example": "https://example.com/consent/2027-01",
        }

    def parse(self, text: str) -> str:
        url = super().parse(text)
        with suppress(ValueError):
            parts = urlsplit(url)
            is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
            if is_web and " " not in url and "@" not in parts.netloc:
                return parts.scheme + url[len(parts.scheme) :]
        raise refuse(NOT_A_URL)
