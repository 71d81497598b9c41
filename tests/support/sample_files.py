"""Small files of each format, made on the spot."""

import io
import subprocess
import zipfile

GITHUB_TOKEN = "ghp_" + "aB3x" * 9


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True).stdout.decode()


def private_key_lines():
    import base64
    import random

    body = base64.b64encode(random.Random(1).randbytes(1200)).decode()
    label = "RSA PRIVATE KEY-----"
    return [f"-----BEGIN {label}", *(body[at : at + 64] for at in range(0, len(body), 64)), f"-----END {label}"]


def pdf(*pages):
    """A PDF with one line of text on each page; an empty text gives a page with none."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        stream = f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET" if text else ""
        resources = "/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    return f"{body}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def docx(body):
    saved = io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return saved.getvalue()


def xlsx(**sheets):
    """A workbook from lists of rows. A cell given as a pair is a value and its number format."""
    import openpyxl

    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                value, layout = cell if isinstance(cell, tuple) else (cell, None)
                made = sheet.cell(row, column, value)
                made.number_format = layout or made.number_format
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()


def picture(size, kind="PNG", mode="RGB", **options):
    from PIL import Image

    saved = io.BytesIO()
    Image.new(mode, size, 90).save(saved, kind, **options)
    return saved.getvalue()
