import base64
import io
import random

import pytest
from PIL import Image

from promptc.errors import InputError
from promptc.workspace import Workspace
from promptc.workspace.images import MAX_SENT_BYTES, image_url
from tests.support.sample_files import pdf, picture, write


def sent(image):
    return base64.b64decode(image.url.partition(",")[2])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_small_image_passes_byte_for_byte(kind):
    raw = picture((30, 20), kind)
    image = image_url(raw)
    assert image.url.startswith(f"data:image/{kind.lower()};base64,")
    assert (sent(image), image.width, image.height) == (raw, 30, 20)


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "I;16"), ("JPEG", "CMYK"), ("GIF", "P"), ("BMP", "RGB")]
)
def test_a_large_image_is_scaled(kind, mode):
    image = image_url(picture((400, 200), kind, mode), max_side=100)
    assert Image.open(io.BytesIO(sent(image))).size == (image.width, image.height) == (100, 50)


def test_a_scaled_photo_stays_upright():
    tags = Image.Exif()
    tags[0x0112] = 6
    image = image_url(picture((400, 200), "JPEG", exif=tags), max_side=100)
    assert (image.width, image.height) == (50, 100)


def test_a_heavy_image_is_made_lighter():
    saved = io.BytesIO()
    Image.frombytes("RGB", (1200, 1200), random.Random(0).randbytes(3 * 1200**2)).save(saved, "PNG", compress_level=0)
    assert len(sent(image_url(saved.getvalue()))) <= MAX_SENT_BYTES < saved.tell()


def test_a_pdf_page_is_rendered(tmp_path):
    write(tmp_path, {"a.pdf": pdf("", "Tides")})
    blank, printed = (image_url(page, max_side=500) for page in Workspace(tmp_path).read("a.pdf").pages())
    assert printed.height == 500
    assert [Image.open(io.BytesIO(sent(i))).convert("L").getextrema()[0] == 255 for i in (blank, printed)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"plain text", "not an image"),
        (picture((3000, 30))[:90], "corrupt"),
        (picture((9000, 9000), mode="1"), "pixels"),
    ],
    ids=["text", "cut short", "huge"],
)
def test_what_is_no_usable_image_is_an_error(tmp_path, raw, message):
    write(tmp_path, {"a.png": raw})
    with pytest.raises(InputError, match=f"a.png: .*{message}"):
        image_url(Workspace(tmp_path).read("a.png"))
