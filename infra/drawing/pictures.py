"""The pages of a JPEG, PNG, WebP, HEIC or TIFF."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice

from PIL import ExifTags, Image, ImageOps, ImageSequence, PngImagePlugin

from contracts.scan_file import MAX_PAGES, MAX_PIXELS, Flaw, Flawed, ScanType

# A 12-megapixel photograph keeps every pixel.
PAGE_PIXELS = 4096 * 3072
PAGE_SIDE = 16_000

Image.MAX_IMAGE_PIXELS = None  # Pillow checks only the first frame; `_page` checks each
PngImagePlugin.MAX_TEXT_CHUNK = 2**26  # editors leave megabytes of history there

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def pages(content: bytes, kind: ScanType) -> Iterator[Image.Image]:
    """Only a TIFF's further frames are pages. A photograph's are previews, depth or motion."""
    if kind is ScanType.TIFF:
        yield from _tiff_pages(content)
        return
    if kind is ScanType.HEIC:
        from pillow_heif import register_heif_opener

        _require_whole_boxes(content)
        register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    decoder = "HEIF" if kind is ScanType.HEIC else kind.name
    yield _page(Image.open(BytesIO(content), formats=[decoder]))


def scale_to_fit(width: float, height: float, pixels: int = PAGE_PIXELS) -> float:
    """By area, so that a long strip of several pages stays legible."""
    return min(math.sqrt(pixels / (width * height)), PAGE_SIDE / max(width, height))


def _require_whole_boxes(content: bytes) -> None:
    """libheif paints the tiles that a HEIC lacks green. What follows its data may be anything."""
    at, has_data = 0, False
    while at + 8 <= len(content):
        size, kind = int.from_bytes(content[at : at + 4]), content[at + 4 : at + 8]
        if size == 1:
            size = int.from_bytes(content[at + 8 : at + 16])
        at += size or len(content) - at
        if kind == b"mdat":
            has_data = at <= len(content)
    if not has_data:
        raise Flawed(Flaw.DAMAGED)


def _tiff_pages(content: bytes) -> Iterator[Image.Image]:
    # Pillow only warns of a directory that is cut off, and takes the page before for the last.
    warnings.filterwarnings("error", "(possibly )?corrupt exif|truncated file")
    tiff = Image.open(BytesIO(content), formats=["TIFF"])
    frames = islice(ImageSequence.Iterator(tiff), 10 * MAX_PAGES)
    numbers = [tiff.tell() for frame in frames if not _is_preview(frame)]
    if len(numbers) > MAX_PAGES or tiff.tell() + 1 >= 10 * MAX_PAGES:
        raise Flawed(Flaw.TOO_MANY_PAGES)
    if not numbers:  # a camera's raw file
        raise Flawed(Flaw.UNSUPPORTED_TYPE)
    for number in numbers:
        tiff.seek(number)
        tags = tiff.getexif()
        is_deep = tiff.mode.startswith("I;16")
        is_negative = is_deep and tags.get(ExifTags.Base.PhotometricInterpretation) == 0
        bits = tags.get(ExifTags.Base.BitsPerSample)
        # Pillow garbles 16-bit colours that are stored apart.
        if tags.get(ExifTags.Base.PlanarConfiguration) == 2 and bits == (16, 16, 16):
            raise Flawed(Flaw.UNSUPPORTED_TYPE)
        page = _page(tiff, _stretch(tiff))
        yield ImageOps.invert(page) if is_negative else page


def _is_preview(frame: Image.Image) -> bool:
    return bool(frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1)


def _stretch(frame: Image.Image) -> float:
    """How much taller than wide a pixel is. A fax has half as many down as across."""
    tags = frame.getexif()
    across = float(tags.get(ExifTags.Base.XResolution, 0))
    down = float(tags.get(ExifTags.Base.YResolution, 0))
    if not (down and 0.2 < across / down < 5):
        return 1
    # Pillow turns a TIFF upright by itself.
    return down / across if tags.get(ExifTags.Base.Orientation, 1) > 4 else across / down


def _page(image: Image.Image, stretch: float = 1) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Flawed(Flaw.TOO_MANY_PIXELS)
    scale = min(1, scale_to_fit(image.width, image.height * stretch))
    size = max(1, round(image.width * scale)), max(1, round(image.height * stretch * scale))
    # A JPEG decodes at a half or a quarter in far less time and memory.
    if image.format in ("JPEG", "MPO") and scale < 1:
        image.draft(None, (math.ceil(size[0] * 0.9), math.ceil(size[1] * 0.9)))
        size = min(size, image.size)
    image.load()
    page = _on_white(_in_eight_bits(image)).resize(size, reducing_gap=2)
    with suppress(Exception):  # broken metadata does not spoil a whole picture
        page = page.transpose(_TURNS[image.getexif()[ExifTags.Base.Orientation]])
    return page


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """`convert` would cut deeper greys off at 255, which leaves a white page."""
    if not image.mode.startswith(("I", "F")):
        return image
    levels = image.convert("F")
    brightest = levels.getextrema()[1]
    assert not isinstance(brightest, tuple)  # noqa: S101 - it has one band
    return levels.point(lambda level: level * (255 / (brightest or 1))).convert("L")


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        paper = Image.new("RGB", image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
