"""Documents as text: PDF by page, and Word, Excel and HTML as Markdown."""

import io

from promptc.errors import InputError
from promptc.workspace import kinds
from promptc.workspace.text import MAX_BYTES, too_large

MAX_WORD_XML = 32 * 2**20


def document_text(raw: bytes, name: str) -> str:
    suffix = kinds.suffix_of(name)
    if suffix == ".pdf":
        from promptc.workspace.pdf import pdf_text

        return pdf_text(raw, name)
    return _workbook_text(raw, name) if suffix in kinds.WORKBOOKS else _word_text(raw, name)


def html_to_markdown(html: str, name: str) -> str:
    from html_to_markdown import ConversionError, ConversionOptions, PreprocessingOptions, convert

    # Preprocessing guesses at what is clutter, and drops forms and navigation with their text.
    options = ConversionOptions(
        extract_metadata=False,
        compact_tables=True,
        inline_data_media="alt_text_only",
        preprocessing=PreprocessingOptions(enabled=False),
    )
    try:
        return convert(html, options).content or ""
    except (ConversionError, RuntimeError, ValueError) as error:
        raise InputError(f"{name}: cannot be converted to Markdown: {error}") from None


def _word_text(raw: bytes, name: str) -> str:
    import mammoth

    from promptc.workspace.office import check_unpacked_size, reading

    with reading(name, "a Word document"):
        check_unpacked_size(io.BytesIO(raw), name, MAX_WORD_XML)
        without_data = mammoth.images.img_element(lambda _: {"src": "data:,"})
        html = mammoth.convert_to_html(io.BytesIO(raw), convert_image=without_data).value
    return html_to_markdown(html, name)


def _workbook_text(raw: bytes, name: str) -> str:
    from promptc.workspace.workbooks import open_sheets

    sections, size = [], 0
    with open_sheets(io.BytesIO(raw), name) as sheets:
        for title, records in sheets.items():
            rows = []
            for _, cells in records:
                rows.append([cell.replace("|", "\\|").replace("\n", "<br>") for cell in cells])
                size += sum(map(len, cells)) + 8 * len(cells)
                if size > MAX_BYTES:
                    raise too_large(name)
            if rows:
                rows.insert(1, ["---"] * max(map(len, rows)))
                rows[0] += [""] * (len(rows[1]) - len(rows[0]))
                sections.append(f"## {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows))
    return "\n".join(sections)
