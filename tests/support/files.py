"""Files as phones, scanners and their faults make them."""

import struct
import zlib
from hashlib import md5
from io import BytesIO

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher
from PIL import Image, ImageDraw
from pillow_heif import register_heif_opener

register_heif_opener()


def sheet(width=320, height=200):
    """White paper with a black corner at the top left and a grey one at the bottom right."""
    image = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, width // 3, height // 3), "black")
    pen.rectangle((width - width // 3, height - height // 3, width, height), "gray")
    return image


def corners(picture):
    """The shade in each corner, in reading order. A `sheet` gives black, white, white, grey."""
    grey = Image.open(BytesIO(picture)).convert("L")
    across, down = ([side // 6, side - 1 - side // 6] for side in grey.size)
    return [("black", "grey", "white")[grey.getpixel((x, y)) // 86] for y in down for x in across]


def saved(image, kind, *further, **options):
    file = BytesIO()
    frames = {"save_all": True, "append_images": further} if further else {}
    image.save(file, kind, **frames, **options)
    return file.getvalue()


def blank_png(width, height):
    """One bit a pixel, so that a huge one is a small file."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    rows = zlib.compress(bytes(1 + (width + 7) // 8) * height)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


CORNERS = b"0 134 106 66 re f 0.5 g 214 0 106 66 re f"


def pdf(drawing=CORNERS, *, pages=1, page=b"", objects=(), password=None):
    """By default its pages look like a `sheet`. Further `objects` are numbered from 4.

    With a `password`, even an empty one, it is encrypted and forbids copying and printing.
    """
    lock = b""
    if password is not None:
        drawing, lock = _encrypted(drawing, password)
    first = 4 + len(objects)
    kids = b" ".join(b"%d 0 R" % number for number in range(first, first + pages))
    bodies = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, pages),
        stream(b"", drawing),
        *objects,
        *[b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 320 200]/Contents 3 0 R%s>>" % page] * pages,
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(bodies) + 1)
    for number, body in enumerate(bodies, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size %d/Root 1 0 R%s>>\n" % (len(bodies) + 1, lock)
    return file + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(file)


def text_pdf(encoded):
    """Its font is not embedded. The bytes 1 and 2 stand for Ж and ә."""
    names = b"/Encoding<</Differences[1/afii10024/uni04D9]>>"
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica%s>>>>>>" % names
    return pdf(b"BT /F 150 Tf 20 40 Td (%s) Tj ET" % encoded, page=font)


def stream(entries, content):
    return b"<<%s/Length %d>>\nstream\n%s\nendstream" % (entries, len(content), content)


def endless_pdf():
    """Each form fills the page and draws the next twenty times, which is hours of work."""
    form = b"/Subtype/Form/BBox[0 0 320 200]/Resources<</XObject<</Next %d 0 R>>>>"
    fill = b"0 0 m 320 7 l 300 200 l 9 190 l f "
    forms = [stream(form % (5 + level), fill * 5 + b"/Next Do " * 20) for level in range(3)]
    forms.append(stream(b"/Subtype/Form/BBox[0 0 320 200]", fill * 30))
    return pdf(b"/Next Do", page=b"/Resources<</XObject<</Next 4 0 R>>>>", objects=forms)


def _encrypted(drawing, password):
    """Object 3 under revision 2 of the standard security handler, and the trailer's entries."""
    padding = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
    owner, rights = bytes(range(32)), -64

    def rc4(key, content):
        return Cipher(ARC4(key), None).encryptor().update(content)

    key = md5((password + padding)[:32] + owner + struct.pack("<i", rights) + b"id").digest()[:5]
    values = owner.hex().encode(), rc4(key, padding).hex().encode(), rights
    lock = b"/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/O<%s>/U<%s>/P %d>>" % values
    return rc4(md5(key + b"\3\0\0\0\0").digest()[:10], drawing), lock
