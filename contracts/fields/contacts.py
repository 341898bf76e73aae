"""E-mail and web addresses, as people type them."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from marshmallow import ValidationError, validate

from contracts.errors import Reason
from contracts.fields.absence import NO_NUMBER
from contracts.fields.alphabets import CYRILLIC, in_one_alphabet, is_mixed, looks_latin
from contracts.fields.schema import refuse
from contracts.fields.text import Text, plain

NOT_AN_EMAIL = Reason(
    "An e-mail address needs a name, the @ sign and a domain, with no spaces.",
    "В адресе электронной почты нужны имя, знак @ и домен, без пробелов.",
    "InvalidFormat",
)
MIXED_EMAIL = Reason(
    "The address mixes Latin and Cyrillic letters: type it again in one alphabet.",
    "В адресе есть и латинские, и русские буквы: наберите его заново в одной раскладке.",
    "MixedAlphabets",
)
NOT_A_URL = Reason(
    "Give the page's whole address, from https:// on, with no spaces or password.",
    "Укажите полный адрес страницы, начиная с https://, без пробелов и пароля.",
    "InvalidFormat",
)

_DOMAIN_WORD = re.compile("[^.-]+")


class Email(Text):
    """An address with its domain in lower case. The part before @ may be case-sensitive."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(254, NO_NUMBER, **kwargs)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"format": "idn-email", "example": "anna@example.com"}

    def is_absent(self, text: str) -> bool:
        return "@" not in text and super().is_absent(text)

    def parse(self, text: str) -> str:
        mailbox, _, domain = plain(super().parse(text)).rpartition("@")
        if " " in text or "." not in domain:
            raise refuse(NOT_AN_EMAIL)
        mailbox = in_one_alphabet(mailbox)
        domain = _DOMAIN_WORD.sub(lambda word: in_one_alphabet(word[0]), domain).lower()
        if _mixes_alphabets(mailbox, domain):
            raise refuse(MIXED_EMAIL)
        try:
            return validate.Email()(super().parse(f"{mailbox}@{domain}"))
        except ValidationError:
            raise refuse(NOT_AN_EMAIL) from None


def _mixes_alphabets(mailbox: str, domain: str) -> bool:
    """A Cyrillic mailbox or zone exists only with a Cyrillic name, as in анна@пример.рф."""
    *_, name, zone = domain.split(".")
    if CYRILLIC.search(mailbox + zone) and not CYRILLIC.search(name):
        return True
    if CYRILLIC.search(name) and zone.isascii() and looks_latin(name):
        return True
    return any(map(is_mixed, (mailbox, *_DOMAIN_WORD.findall(domain))))


class Url(Text):
    """The address of a web page. The service never opens it."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(500, **kwargs)

    def describe(self) -> dict[str, object]:
        return super().describe() | {
            "description": "An http or https address.",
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
