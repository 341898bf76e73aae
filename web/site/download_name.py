"""The name under which a browser saves a scan."""

import re
import unicodedata
from urllib.parse import quote

from contracts.scan_file import ScanType

MAX_NAME_BYTES = 240

# The first is the one to add to a name that has none of them.
_EXTENSIONS: dict[str, tuple[str, ...]] = {
    ScanType.JPEG: (".jpg", ".jpeg", ".jfif"),
    ScanType.PNG: (".png",),
    ScanType.WEBP: (".webp",),
    ScanType.HEIC: (".heic", ".heif"),
    ScanType.TIFF: (".tif", ".tiff"),
    ScanType.PDF: (".pdf",),
}


def content_disposition(file_name: str, content_type: str) -> str:
    """An RFC 6266 header: the name in UTF-8, after an ASCII one for clients that need it."""
    stem, extension = _usable_name(file_name, content_type)
    plain = stem if re.fullmatch(r"[\w .,()-]+", stem, re.ASCII) else "scan"
    encoded = quote(stem + extension, safe="")
    return f"attachment; filename=\"{plain}{extension}\"; filename*=UTF-8''{encoded}"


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
