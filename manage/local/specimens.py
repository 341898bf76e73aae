"""The applicants that wait in the demo's review queue, and their drawn scans.

Every value is in Latin letters, since Pillow's built-in font has no Cyrillic.
"""

import re
from datetime import date
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from contracts.document_types import DOCUMENT_TYPES
from contracts.fields.schema import snake_case
from contracts.kit.values import Value
from contracts.scan_file import ScanType

WIDTH, HEIGHT = 1200, 850
PAPER, BAND, INK, FAINT, STAMP = "#f6f2e7", "#e3dcc6", "#23262e", "#77705d", "#b3362c"


class Paper(Value):
    """A document with one scan."""

    type: str
    fields: dict[str, str]
    scan_type: ScanType
    is_sideways: bool = False

    @property
    def file_name(self) -> str:
        return f"specimen-{self.type}.{self.scan_type.name}".lower()


class Applicant(Value):
    id: str
    last_name: str
    first_name: str
    birth_date: str
    citizenship: str
    papers: tuple[Paper, ...]


_ISSUE = {"issuedAt": "2024-03-12", "issuedBy": "Office of Specimens"}
_RUSSIAN = {"series": "0000", "number": "000101", **_ISSUE, "divisionCode": "000-001"}
_BELARUSIAN = {"number": "XX0000102", "personalNumber": "0000102X000XX0", **_ISSUE}
_KAZAKH = {"number": "X00000103", "iin": "000000000010", **_ISSUE}
_FAR_OFF = {"expiresAt": "2064-03-12"}
# Two applicants hold this number and one licence has expired, so that both warnings can be seen.
_SNILS = Paper("Snils", {"number": "00000000101"}, ScanType.PNG)
_LICENCE = {"title": "Driving licence", "number": "00 XX 000104", "expiresAt": "2020-06-30"}

APPLICANTS = (
    Applicant(
        "00000000-0000-4000-8000-000000000101",
        "Specimen",
        "Alpha",
        "1999-04-23",
        "RU",
        (Paper("PassportRu", _RUSSIAN | {"birthPlace": "Sampletown"}, ScanType.JPEG), _SNILS),
    ),
    Applicant(
        "00000000-0000-4000-8000-000000000102",
        "Sample",
        "Bravo",
        "1978-11-05",
        "BY",
        (
            Paper("PassportBy", _BELARUSIAN | _FAR_OFF, ScanType.PDF),
            Paper("Custom", _LICENCE, ScanType.JPEG),
        ),
    ),
    Applicant(
        "00000000-0000-4000-8000-000000000103",
        "Example",
        "Charlie",
        "1986-07-30",
        "KZ",
        (Paper("PassportKz", _KAZAKH | _FAR_OFF, ScanType.JPEG, is_sideways=True), _SNILS),
    ),
)


def draw_scan(applicant: Applicant, paper: Paper) -> bytes:
    """A card that shows the applicant's and the paper's values, and looks like no real document."""
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    pen = ImageDraw.Draw(image)
    _draw_blank(pen, DOCUMENT_TYPES[paper.type].label.en)
    holder = {
        "lastName": applicant.last_name,
        "firstName": applicant.first_name,
        "birthDate": applicant.birth_date,
        "citizenship": applicant.citizenship,
    }
    for place, (name, value) in enumerate((holder | paper.fields).items()):
        x, y = 380 + 400 * (place % 2), 165 + 104 * (place // 2)
        _write(pen, x, y, snake_case(name).replace("_", " ").upper(), 20, FAINT)
        _write(pen, x, y + 28, _as_printed(value), 36, INK)
    if paper.is_sideways:
        image = image.rotate(90, expand=True)
    file = BytesIO()
    image.save(file, paper.scan_type.name)
    return file.getvalue()


def _draw_blank(pen: ImageDraw.ImageDraw, title: str) -> None:
    pen.rectangle((0, 0, WIDTH, 115), BAND)
    _write(pen, 60, 32, title, 44, INK)
    pen.rectangle((60, 170, 320, 500), BAND)
    pen.ellipse((130, 230, 250, 365), FAINT)
    pen.pieslice((85, 385, 295, 615), 180, 360, FAINT)
    pen.rounded_rectangle((60, 705, WIDTH - 60, 810), 12, outline=STAMP, width=5)
    stamp = "SPECIMEN - NOT A DOCUMENT"
    pen.text((WIDTH / 2, 757), stamp, STAMP, ImageFont.load_default(64), "mm", stroke_width=1)


def _write(pen: ImageDraw.ImageDraw, x: int, y: int, text: str, size: int, colour: str) -> None:
    pen.text((x, y), text, colour, ImageFont.load_default(size))


def _as_printed(value: str) -> str:
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", value)
    return f"{date.fromisoformat(value):%d.%m.%Y}" if is_date else value
