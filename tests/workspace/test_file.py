import hashlib
import pickle

import pytest

from promptc.errors import InputError
from promptc.workspace import File, Workspace
from tests.support.sample_files import GITHUB_TOKEN, docx, pdf, private_key_lines, write, xlsx


@pytest.fixture
def read(tmp_path):
    def read(name, content, redact=True):
        write(tmp_path, {name: content})
        return Workspace(tmp_path, redact).read(name)

    return read


def test_text_loses_its_bom_and_crlf_and_keeps_its_first_hash(read):
    raw = "\ufeffone\r\ntwo\r\n".encode()
    file = pickle.loads(pickle.dumps(read("a.PY", raw)))
    assert not file.was_read
    assert (file.content, file.exact, file.language, file.size) == ("one\ntwo\n", True, "python", len(raw))
    file.location.write_text("changed")
    assert file.was_read
    assert file.sha256 == hashlib.sha256(raw).hexdigest()


def test_a_credential_is_redacted_unless_that_is_turned_off(read):
    text = f"a\nb = '{GITHUB_TOKEN}'\n"
    file = read("a.py", text)
    assert (file.content, file.redactions, file.exact) == ("a\nb = '<redacted:github-token>'\n", (2,), False)
    assert read("a.py", text, redact=False).content == text
    assert GITHUB_TOKEN not in File.from_text("a.py", text).content


def test_text_in_another_encoding_is_refused_by_line(read):
    with pytest.raises(InputError, match=r"a\.txt:5001: not UTF-8"):
        _ = read("a.txt", b"x\n" * 5000 + "å".encode("latin-1")).content


@pytest.mark.parametrize("keep", ["head", "tail"])
@pytest.mark.parametrize("chars", [1, 5000, 100_001])
def test_an_excerpt_is_one_end_of_the_content(read, keep, chars):
    text = "".join(f"{n} 港の交通量\r\n" for n in range(60_000))
    file = read("a.log", text)
    piece, whole = file.excerpt(chars, keep)
    assert (len(piece), whole, file.sha256) == (chars, False, None)
    assert file.content.startswith(piece) if keep == "head" else file.content.endswith(piece)


@pytest.mark.parametrize("keep", ["head", "tail"])
def test_no_edge_of_an_excerpt_shows_part_of_a_credential(read, keep):
    key = private_key_lines()
    block = "\n".join([*key, GITHUB_TOKEN, "filler " * 300, ""])
    file = read("a.log", block * 100)
    for chars in range(1, 6000, 397):
        piece, _ = file.excerpt(chars, keep)
        assert "aB3x" not in piece
        assert not any(line[:12] in piece or line[-12:] in piece for line in key[1:-1])
    assert file.redactions
    assert set(file.redactions) <= {
        n for n, line in enumerate((block * 100).split("\n"), 1) if line in (key[0], GITHUB_TOKEN)
    }


def test_a_pdf_is_read_by_page(read):
    file = read("a.pdf", pdf("Tide tables", "", GITHUB_TOKEN))
    assert [page.content for page in file.pages()] == ["Tide tables", "", "<redacted:github-token>"]
    assert file.content.startswith("[page 1]\nTide tables\n\n[page 2]\n[no text: blank or scanned]")
    assert not file.exact


def test_word_excel_and_html_become_markdown(read):
    word = docx("<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Tides</w:t></w:r></w:p>")
    assert read("a.docx", word).content.strip() == "**Tides**"
    assert read("a.xlsx", xlsx(Ports=[["a", "b"], ["x|y", 2]])).content == (
        "## Ports\n\n| a | b |\n| --- | --- |\n| x\\|y | 2 |\n"
    )
    page = read("a.html", f"<h1>Tides</h1><script>no()</script><p>{GITHUB_TOKEN}</p>")
    assert page.markdown.strip() == "# Tides\n\n<redacted:github-token>"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx"])
def test_a_corrupt_document_is_named(read, name):
    with pytest.raises(InputError, match=f"{name}: cannot be read as .*corrupt"):
        _ = read(name, b"PK\3\4 and no more").content


def test_a_document_that_unpacks_to_too_much_is_refused(read):
    with pytest.raises(InputError, match="too large when unpacked"):
        _ = read("a.docx", docx(" " * 40_000_000)).content


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "code;price\r\n0150;1,50\r\n", [{"code": "0150", "price": "1,50"}]),
        ("a.JSON", '\ufeff{"a": [1]}', {"a": [1]}),
        ("a.jsonl", "1\n\n{}\n", [1, {}]),
        ("a.yml", "a: [1, no]", {"a": [1, "no"]}),
        ("a.toml", "a = 2024-01-02", {"a": "2024-01-02"}),
        ("a.ini", "Top = 1\n[s]\nRate = 5%\n", {"Top": "1", "s": {"Rate": "5%"}}),
        ("a.xml", '<a n="01"><b>x</b><b>y</b></a>', {"a": {"@n": "01", "b": ["x", "y"]}}),
    ],
)
def test_data_is_parsed_by_suffix(read, name, content, expected):
    assert read(name, content).data == expected


def test_no_sheet_of_a_workbook_is_lost_from_its_data(read):
    assert read("a.xlsx", xlsx(A=[["x"], [1]], B=[])).data == [{"x": "1"}]
    assert read("a.xlsx", xlsx(A=[["x"], [1]], B=[["y"], [2]])).data == {"A": [{"x": "1"}], "B": [{"y": "2"}]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", f"<a>{GITHUB_TOKEN}</a>"),
        ("a.json", f'{{"{GITHUB_TOKEN}": 1}}'),
        ("a.yaml", "db:\n  password: aB3x9!zz\n"),
        ("a.csv", "user,password\njo,aB3x9!zz\n"),
    ],
)
def test_data_is_redacted(read, name, content):
    file = read(name, content)
    assert "<redacted:" in str(file.data)
    assert "aB3x" not in str(file.data)
    assert file.redactions


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", f'{{"a": "{GITHUB_TOKEN}" "b"}}', "a.json:1:.*not valid JSON"),
        ("a.xml", "\n<a>\n</b>", "a.xml:3: not valid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("a.xml", "<a>" * 5000 + "</a>" * 5000, "a.xml.*nested"),
        ("a.ini", "[s]\na=1\na=2", "a.ini:3: 'a' is given twice"),
        ("a.py", "", "has no data"),
    ],
    ids=range(6),
)
def test_bad_data_is_named(read, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        _ = read(name, content).data
    assert GITHUB_TOKEN not in str(caught.value)
