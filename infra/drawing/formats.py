"""Telling a file's type from its first bytes. Only that type's decoder then sees the file."""

import re

from contracts.scan_file import Flaw, Flawed, ScanType

_SIGNATURES = {
    ScanType.JPEG: rb"\xff\xd8\xff",
    ScanType.PNG: rb"\x89PNG\r\n\x1a\n",
    ScanType.WEBP: rb"RIFF....WEBP",
    # It may lead with HEIF's generic brand, as AVIF may too, and list its own after it.
    ScanType.HEIC: rb"....ftyp(....){0,12}?(hei[cxms]|hev[cxms])",
    ScanType.TIFF: rb"II[*+]\x00|MM\x00[*+]",
    # Scanners, mail programs and signatures put bytes first. An archive of a PDF is no PDF,
    # and nor is a streamed signature, which cuts it into pieces.
    ScanType.PDF: rb"(?!PK\x03\x04|Rar!|\x30\x80|.{257}ustar).{0,8192}?%PDF-\d",
}


def type_of(content: bytes) -> ScanType:
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return kind
    raise Flawed(Flaw.UNSUPPORTED_TYPE)
