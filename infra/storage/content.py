"""What counts as a scan, and what a browser is told about one."""

import re
import unicodedata
from codecs import BOM_UTF8
from urllib.parse import quote

from contracts.errors import FieldError, Reason, ScanInvalid
from contracts.scan import MAX_SCAN_BYTES, ScanType

HEAD_BYTES = 64
MAX_NAME_BYTES = 240

NOT_UPLOADED = Reason("The file has not been uploaded.", "Файл не загружен.", "NotUploaded")
TOO_LARGE = Reason("The file is larger than 20 MiB.", "Файл больше 20 МиБ.", "TooLarge")
WRONG_SIZE = Reason(
    "The file's size is not the declared one.",
    "Размер файла не совпадает с заявленным.",
    "SizeMismatch",
)
WRONG_TYPE = Reason(
    "The file's content is not of the declared type.",
    "Содержимое файла не соответствует заявленному типу.",
    "TypeMismatch",
)

# The first is the one to add to a name that has none of them.
_EXTENSIONS: dict[str, tuple[str, ...]] = {
    ScanType.JPEG: (".jpg", ".jpeg", ".jfif"),
    ScanType.PNG: (".png",),
    ScanType.WEBP: (".webp",),
    ScanType.HEIC: (".heic", ".heif"),
    ScanType.PDF: (".pdf",),
}


def invalid(reason: Reason) -> ScanInvalid:
    return ScanInvalid(FieldError("fileId", reason))


def check_size(actual: int, declared: int) -> None:
    if actual > MAX_SCAN_BYTES:
        raise invalid(TOO_LARGE)
    if actual != declared:
        raise invalid(WRONG_SIZE)


def check_type(head: bytes, declared: str) -> None:
    if _likely_extensions(head[:HEAD_BYTES]).isdisjoint(_EXTENSIONS.get(declared, ())):
        raise invalid(WRONG_TYPE)


def _likely_extensions(head: bytes) -> set[str]:
    import puremagic

    # puremagic misses a HEIC that leads with HEIF's generic brand and lists its own after it.
    if head[4:12] == b"ftypmif1" and b"heic" in head[16:]:
        return {".heic"}
    # It also takes any RIFF file, such as a sound or a video, for WebP.
    if head.startswith(b"RIFF") and head[8:12] != b"WEBP":
        return set()
    # Some scanners and mail programs put these first, and readers skip them.
    if head.removeprefix(BOM_UTF8).lstrip().startswith(b"%PDF-"):
        return {".pdf"}
    try:
        return {match.extension for match in puremagic.magic_string(head)}
    except (puremagic.PureError, ValueError):
        return set()


def content_disposition(file_name: str, content_type: str) -> str:
    """An RFC 6266 header: the name in UTF-8, after an ASCII one for clients that need it."""
    stem, extension = _usable_name(file_name, content_type)
    plain = stem if re.fullmatch(r"[\w .,()-]+", stem, re.ASCII) else "scan"
    encoded = quote(stem + extension, safe="")
    return f"inline; filename=\"{plain}{extension}\"; filename*=UTF-8''{encoded}"


def _usable_name(file_name: str, content_type: str) -> tuple[str, str]:
    """A stem that any file system takes, and an extension that tells the truth."""
    spaced = " ".join(unicodedata.normalize("NFC", file_name).split())
    visible = "".join(filter(str.isprintable, spaced))
    stem = re.sub(r'[\\/:*?"<>|]', "_", visible).strip(". ")
    extensions = _EXTENSIONS[content_type]
    before, dot, after = stem.rpartition(".")
    extension = dot + after
    if extension.lower() in extensions:
        stem = before
    else:
        extension = extensions[0]
    return stem.encode()[:MAX_NAME_BYTES].decode(errors="ignore") or "scan", extension
