"""What the decoder makes of the files that people really send."""

import random
import struct
import zipfile
from io import BytesIO

import pytest
from PIL import ExifTags, Image, ImageChops, ImageDraw, ImageFont, ImageStat, PngImagePlugin

from contracts.scan_file import Flawed
from infra.drawing.decoder import draw
from tests.support.files import blank_png, corners, pdf, saved, sheet, stream, text_pdf

UPRIGHT = ["black", "white", "white", "grey"]
VIDEO = b"\0\0\0\x18ftypmp42" + random.Random(1).randbytes(5000)


def drawn(content):
    """The type, and the pages as JPEGs."""
    pages = []
    result = draw([content], lambda _, page, __: pages.append(page))
    assert result.sizes == [Image.open(BytesIO(page)).size for page in pages]
    return result.type, pages


def flaw(content):
    with pytest.raises(Flawed) as raised:
        drawn(content)
    return raised.value.flaw


def tagged(**tags):
    exif = Image.Exif()
    exif.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return exif.tobytes()


def on_its_side(kind):
    return saved(sheet().rotate(90, expand=True), kind, exif=tagged(Orientation=6))


def deep(kind):
    return saved(sheet().convert("I").point(lambda level: level * 257).convert("I;16"), kind)


def ink_on_glass():
    """Every pixel is black, and the paper is transparent."""
    image = Image.new("RGBA", sheet().size)
    image.putalpha(ImageChops.invert(sheet().convert("L")))
    return image


def bilevel():
    return sheet().convert("L").point(lambda level: 255 * (level > 64)).convert("1")


def history():
    info = PngImagePlugin.PngInfo()
    info.add_text("History", "edited " * 300_000, zip=True)
    return info


def white_is_zero():
    negative = ImageChops.invert(sheet().convert("L")).convert("I").point(lambda level: level * 257)
    entry = struct.pack("<HHI", ExifTags.Base.PhotometricInterpretation, 3, 1)
    return saved(negative.convert("I;16"), "TIFF").replace(entry + b"\1", entry + b"\0")


def zipped(content):
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("scan.pdf", content)
    return file.getvalue()


ORDINARY = {
    "image/jpeg": {
        "CMYK": lambda: saved(sheet().convert("CMYK"), "JPEG"),
        "progressive": lambda: saved(sheet(), "JPEG", progressive=True),
        "motion": lambda: saved(sheet(), "JPEG") + VIDEO,
        "with a gain map": lambda: saved(sheet(), "MPO", Image.new("RGB", (80, 50))),
        "broken metadata": lambda: saved(sheet(), "JPEG", exif=b"Exif\0\0" + b"\xff" * 40),
        "sideways": lambda: on_its_side("JPEG"),
    },
    "image/png": {
        "16-bit": lambda: deep("PNG"),
        "transparent": lambda: saved(ink_on_glass(), "PNG"),
        "long history": lambda: saved(sheet(), "PNG", pnginfo=history()),
        "transparent palette": lambda: saved(ink_on_glass().quantize(), "PNG"),
    },
    "image/webp": {
        "transparent": lambda: saved(ink_on_glass(), "WEBP"),
        "sideways": lambda: on_its_side("WEBP"),
    },
    "image/heic": {
        "sideways": lambda: on_its_side("HEIF"),
        "deep": lambda: deep("HEIF"),
        "tiled": lambda: saved(sheet(), "HEIF", tile_size=64),
        "generic brand": lambda: saved(sheet(), "HEIF").replace(b"ftypheic", b"ftypmif1"),
        "motion": lambda: saved(sheet(), "HEIF") + (len(VIDEO) + 8).to_bytes(4) + b"mpvd" + VIDEO,
    },
    "image/tiff": {
        "16-bit": lambda: deep("TIFF"),
        "sideways": lambda: on_its_side("TIFF"),
        "16-bit, white is zero": white_is_zero,
        "JPEG inside": lambda: saved(sheet(), "TIFF", compression="jpeg"),
    },
    "application/pdf": {
        "after a byte order mark": lambda: b"\xef\xbb\xbf\r\n" + pdf(),
        "after a long header": lambda: random.Random(2).randbytes(3000) + pdf(),
        "padded": lambda: pdf() + bytes(5000),
        "restricted": lambda: pdf(password=b""),
        "rotated": lambda: pdf(
            b"0 0 66 106 re f 0.5 g 134 214 66 106 re f", page=b"/Rotate 90"
        ).replace(b"320 200]", b"200 320]"),
    },
}


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in ORDINARY for name in ORDINARY[k]])
def test_an_ordinary_file_is_one_upright_page(kind, name):
    found, (page,) = drawn(ORDINARY[kind][name]())

    width, height = Image.open(BytesIO(page)).size
    assert (found, corners(page), round(width / height, 1)) == (kind, UPRIGHT, 1.6)


@pytest.mark.parametrize(("kind", "options"), [("PDF", {}), ("TIFF", {"compression": "group4"})])
def test_fax_coded_pages_come_in_their_order(kind, options):
    content = saved(bilevel(), kind, bilevel().rotate(180), bilevel(), **options)

    assert kind == "TIFF" or b"CCITTFaxDecode" in content
    assert [corners(page).index("black") for page in drawn(content)[1]] == [0, 3, 0]


def test_a_fax_with_half_as_many_lines_is_not_squashed():
    _, (page,) = drawn(saved(bilevel().resize((320, 100)), "TIFF", dpi=(204, 102)))

    assert Image.open(BytesIO(page)).size == (320, 200)


def test_a_tiffs_preview_is_no_page():
    preview = sheet(32, 20)
    preview.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}

    assert len(drawn(saved(sheet(), "TIFF", preview, sheet()))[1]) == 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_page_and_its_thumbnail_have_no_metadata(kind):
    content = saved(sheet(), kind, exif=tagged(Artist="Specimen"), comment=b"Specimen")
    pictures = []

    draw([content], lambda _, *both: pictures.extend(both))

    assert b"Specimen" in content
    assert [Image.open(BytesIO(each)).size for each in pictures] == [(320, 200), (240, 150)]
    assert [b"Specimen" in each for each in pictures] == [False, False]


@pytest.mark.parametrize("kind", ["JPEG", "PDF"])
def test_the_small_print_of_twelve_megapixels_survives(kind):
    photograph, line = Image.new("L", (4032, 3024), "white"), (0, 0, 300, 16)
    font = ImageFont.load_default(13)
    ImageDraw.Draw(photograph).text((0, 0), "SPECIMEN 0123456789 " * 3, font=font)

    _, (page,) = drawn(saved(photograph, kind, quality=95))

    shown = Image.open(BytesIO(page)).convert("L")
    assert shown.size == photograph.size
    assert ImageStat.Stat(ImageChops.difference(shown, photograph).crop(line)).mean[0] < 5


@pytest.mark.parametrize(
    ("size", "shown"), [((8064, 6048), (4032, 3024)), ((1000, 12000), (1000, 12000))]
)
def test_a_page_is_limited_by_its_area(size, shown):
    _, (page,) = drawn(saved(Image.new("L", size), "JPEG"))

    assert Image.open(BytesIO(page)).size == shown


@pytest.mark.parametrize("letter", [b"A", b"\1", b"\2"])
def test_a_letter_is_drawn_though_its_font_is_not_embedded(letter):
    _, (page,) = drawn(text_pdf(letter))

    assert Image.open(BytesIO(page)).convert("L").getextrema()[0] < 64


def test_a_photograph_on_half_of_a_pdfs_width_keeps_its_detail():
    photograph = saved(Image.new("L", (2000, 1250)), "JPEG")
    entries = b"/Subtype/Image/Width 2000/Height 1250/ColorSpace/DeviceGray/BitsPerComponent 8"
    picture = stream(entries + b"/Filter/DCTDecode", photograph)
    used = b"/Resources<</XObject<</Scan 4 0 R>>>>"

    _, (page,) = drawn(pdf(b"160 0 0 100 0 0 cm /Scan Do", page=used, objects=[picture]))

    assert Image.open(BytesIO(page)).width == 4000


def noise():
    return Image.frombytes("L", (96, 64), random.Random(3).randbytes(96 * 64))


WHOLE = {
    "JPEG": lambda: saved(noise(), "JPEG"),
    "progressive JPEG": lambda: saved(noise(), "JPEG", progressive=True),
    "PNG": lambda: saved(noise(), "PNG"),
    "WebP": lambda: saved(noise(), "WEBP"),
    "HEIC": lambda: saved(noise(), "HEIF"),
    "tiled HEIC": lambda: saved(noise().resize((256, 256)), "HEIF", tile_size=64),
    "TIFF": lambda: saved(noise(), "TIFF", noise()),
    "fax": lambda: saved(noise().convert("1"), "TIFF", noise().convert("1"), compression="group4"),
    "PDF": lambda: saved(noise(), "PDF", noise()),
    "PDF with an update": lambda: pdf() + b"3 0 obj\n%s\nendobj\n" % stream(b"", b" " * 4000),
}


@pytest.mark.parametrize("share", [0.5, 0.9])
@pytest.mark.parametrize("name", WHOLE)
def test_a_file_cut_short_is_damaged(name, share):
    content = WHOLE[name]()

    assert flaw(content[: int(len(content) * share)]) == "Damaged"


def huge_picture_in_a_pdf():
    picture = b"/Subtype/Image/Width 20000/Height 20000/ColorSpace/DeviceGray/BitsPerComponent 1"
    used = b"/Resources<</XObject<</Scan 4 0 R>>>>"
    return pdf(b"/Scan Do", page=used, objects=[stream(picture, b"")])


REFUSED = {
    "UnsupportedType": {
        "text": lambda: b"Only some text.",
        "drawing": lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        "GIF": lambda: saved(sheet(), "GIF"),
        "AVIF": lambda: saved(sheet(), "AVIF"),
        "video": lambda: VIDEO,
        "sound": lambda: b"RIFF\x24\0\0\0WAVEfmt ",
        "archive": lambda: zipped(pdf()),
    },
    "PasswordProtected": {"PDF": lambda: pdf(password=b"1234")},
    "Damaged": {"PDF of no pages": lambda: pdf(pages=0)},
    "TooManyPages": {
        "PDF": lambda: pdf(pages=51),
        "TIFF": lambda: saved(sheet(6, 6), "TIFF", *[sheet(6, 6)] * 50),
    },
    "TooManyPixels": {
        "PNG": lambda: blank_png(12_000, 10_001),
        "TIFF's second page": lambda: saved(
            bilevel(), "TIFF", Image.new("1", (12_000, 10_001)), compression="group4"
        ),
        "PDF": huge_picture_in_a_pdf,
    },
}


@pytest.mark.parametrize(("cause", "name"), [(c, name) for c in REFUSED for name in REFUSED[c]])
def test_a_file_that_cannot_be_shown_is_refused_with_its_cause(cause, name):
    assert flaw(REFUSED[cause][name]()) == cause


def test_the_limits_themselves_pass():
    assert len(drawn(saved(sheet(6, 6), "TIFF", *[sheet(6, 6)] * 49))[1]) == 50
    assert len(drawn(blank_png(12_000, 10_000))[1]) == 1
