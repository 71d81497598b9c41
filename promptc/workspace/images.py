"""Images as data URLs, within the size that models accept."""

import base64
import io
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

from promptc.errors import InputError
from promptc.workspace.file import File, Page

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
MAX_SENT_BYTES = 3_750_000
"""As base64 this is 5 MB, the tightest limit among the large providers."""

_SENT_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")
_READ = (*_SENT_AS_THEY_ARE, "BMP", "TIFF", "AVIF")


@dataclass(frozen=True)
class ImageData:
    url: str
    width: int
    height: int


def image_url(source: File | Page | bytes, max_side: int = 2048) -> ImageData:
    if isinstance(source, Page):
        from promptc.workspace.pdf import render_page

        return _encoded(render_page(source.file.read_bytes(), source.path, source.number, max_side), "PNG")
    from PIL import Image, UnidentifiedImageError

    name, raw = ("the image", source) if isinstance(source, bytes) else (source.path, source.read_bytes())
    too_many_pixels = InputError(f"{name}: has more than the limit of {MAX_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            picture = Image.open(io.BytesIO(raw), formats=_READ)
        size, kind = picture.size, picture.format or ""
        if kind in ("JPEG", "MPO"):
            picture.draft(None, (max_side, max_side))
        if picture.width * picture.height > MAX_PIXELS:
            raise too_many_pixels
        if kind in _SENT_AS_THEY_ARE and max(size) <= max_side and len(raw) <= MAX_SENT_BYTES:
            return _data(raw, kind, size)
        return _encoded(_scaled(picture, max_side), "JPEG" if kind in ("JPEG", "MPO") else "PNG")
    except Image.DecompressionBombError:
        raise too_many_pixels from None
    except UnidentifiedImageError:
        hint = "pass it one of pages(file)" if raw.startswith(b"%PDF") else f"these are read: {', '.join(_READ)}"
        raise InputError(f"{name}: not an image", hint=hint) from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{name}: a corrupt image: {error}") from None


def _scaled(picture: "Image", max_side: int) -> "Image":
    from PIL import ImageOps

    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda level: level / 256).convert("L")
    if picture.mode not in ("L", "RGB", "RGBA") or "transparency" in picture.info:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((max_side, max_side))
    # Saving drops the tag that says which way is up.
    return ImageOps.exif_transpose(picture) or picture


def _encoded(picture: "Image", kind: str) -> ImageData:
    while True:
        saved = io.BytesIO()
        picture.save(saved, kind, quality=90)
        if saved.tell() <= MAX_SENT_BYTES:
            return _data(saved.getvalue(), kind, picture.size)
        if kind == "PNG" and picture.mode != "RGBA":
            kind = "JPEG"
        else:
            picture.thumbnail((max(picture.size) * 3 // 4,) * 2)


def _data(raw: bytes, kind: str, size: tuple[int, int]) -> ImageData:
    return ImageData(f"data:image/{kind.lower()};base64,{base64.b64encode(raw).decode()}", *size)
