"""A PDF's pages, as text or as pictures."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from promptc.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 5000

_POINTS_AN_INCH = 72
_DOTS_AN_INCH = 150
# PDFium may be used by only one thread at a time, even for different documents.
_PDFIUM = threading.Lock()


def page_texts(raw: bytes, name: str) -> list[str]:
    texts = []
    with _document(raw, name) as document:
        if len(document) > MAX_PAGES:
            raise InputError(f"{name}: has {len(document):,} pages; the limit is {MAX_PAGES:,}")
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                # PDFium reports a hyphen that breaks a word at the line's end as U+FFFE.
                texts.append(text.get_text_range().replace("\r\n", "\n").replace("\ufffe", "-").strip())
    return texts


def pdf_text(raw: bytes, name: str) -> str:
    texts = page_texts(raw, name)
    if not any(texts):
        raise InputError(
            f"{name}: the PDF has no text; it is probably scanned",
            hint="send each of pages(file) to a vision model with image()",
        )
    return "\n\n".join(f"[page {n}]\n{text or '[no text: blank or scanned]'}" for n, text in enumerate(texts, 1)) + "\n"


def render_page(raw: bytes, name: str, number: int, max_side: int) -> "Image":
    with _document(raw, name) as document, closing(document[number - 1]) as page:
        # The renderer rounds sizes up, so aim half a pixel short.
        scale = min(_DOTS_AN_INCH / _POINTS_AN_INCH, (max_side - 0.5) / max(page.get_size()))
        with closing(page.render(scale=scale)) as bitmap:
            picture: Image = bitmap.to_pil().copy()
            return picture


@contextmanager
def _document(raw: bytes, name: str) -> Iterator[Any]:
    import pypdfium2

    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(raw)) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            cause = "it needs a password" if "password" in str(error).lower() else "it is corrupt, or not a PDF"
            raise InputError(f"{name}: cannot be read as a PDF: {cause}") from None
