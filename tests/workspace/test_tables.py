import datetime
import tracemalloc

import pytest

from promptc.errors import InputError
from promptc.workspace.tables import read_rows
from tests.support.sample_files import write, xlsx

PORTS = [{"City": "Oslo", "Code": "0150"}, {"City": "Tromsø", "Code": "1,50"}]


@pytest.fixture
def rows(tmp_path):
    def rows(content, name="rows.csv", expected=()):
        write(tmp_path, {name: content})
        return list(read_rows(tmp_path / name, name, expected))

    return rows


@pytest.mark.parametrize("expected", [(), ("city", "code"), ("city",)])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('City,Code\nOslo,0150\nTromsø,"1,50"', [2, 3]),
        ('City, Code\nOslo, 0150\nTromsø, "1,50"', [2, 3]),
        ("\ufeffCity;Code\r\nOslo;0150\r\n\r\n;\r\nTromsø;1,50\r\n", [2, 5]),
        ("City\tCode\rOslo\t0150\rTromsø\t1,50\r", [2, 3]),
        ("sep=:\nCity:Code\nOslo:0150\nTromsø:1,50\n", [3, 4]),
        ("Ports, by code\n\nCity|Code\nOslo|0150\nTromsø|1,50\n", [4, 5]),
        ("Ports;\nCity;Code\nOslo;0150\nTromsø;1,50\n", [3, 4]),
        ("Ports\nExported:;today\n\nCity;Code\nOslo;0150\nTromsø;1,50\n", [5, 6]),
        ("```csv\nCity;Code\nOslo;0150\nTromsø;1,50\n```\n", [3, 4]),
        (";City ;Code;;\n;Oslo;0150;;\n;Tromsø;1,50;;\n", [2, 3]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(rows, text, lines, expected):
    found = rows(text, expected=expected)
    assert [row.values for row in found] == PORTS
    assert [row.line for row in found] == lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price\n1,50\n2,75\n", [{"price": "1,50"}, {"price": "2,75"}]),
        ("name\nSmith, Jo\nDoe, Al\n", [{"name": "Smith, Jo"}, {"name": "Doe, Al"}]),
        ("q\na;b\nc\nd\n", [{"q": "a;b"}, {"q": "c"}, {"q": "d"}]),
        ("List of names\n\nname\nJo\nAl\n", [{"name": "Jo"}, {"name": "Al"}]),
        ('a,b\n"x\ny",z\nw\n', [{"a": "x\ny", "b": "z"}, {"a": "w", "b": ""}]),
        (",name\n0,Jo\n", [{"name": "Jo", "column 1": "0"}]),
        ("a,tags\n1,x;y;z\n2,p;q;r\n", [{"a": "1", "tags": "x;y;z"}, {"a": "2", "tags": "p;q;r"}]),
        ("Who,,What,\na,b,c,d\n1,2,3,4\n", [{"a": "1", "b": "2", "c": "3", "d": "4"}]),
        ("a,b\n", []),
        ("\n", []),
    ],
)
def test_values_stay_as_typed(rows, text, expected):
    assert [row.values for row in rows(text)] == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", 'a,b\n"1\n2",3\n4,5,6\n7,8\n', "r.csv:4: 3 values"),
        ("r.csv", "a,b\n1,x,y\n2,x,y\n3,x,y\n", "r.csv:2: 3 values"),
        ("r.csv", 'a,b\n1,2\n3,"x\n4,5\n', "r.csv:3: a quote is never closed"),
        ("r.csv", "a,a\n1,2\n", "r.csv:1: two columns are named 'a'"),
        ("r.csv", "a,b\n1,å\n".encode("cp1252"), "r.csv:2: not UTF-8"),
        ("r.jsonl", '{"a": 1}\n\n{"a": \n', "r.jsonl:3:.*not valid JSON"),
        ("r.jsonl", "[1]\n", "r.jsonl:1: a row must be a JSON object"),
        ("r.jsonl", '{"a": NaN}', "r.jsonl:1: not valid JSON: NaN"),
        ("r.xlsx", "a,b\n", "r.xlsx: cannot be read as an Excel workbook"),
    ],
)
def test_a_fault_is_named_by_file_and_line(rows, name, content, message):
    with pytest.raises(InputError, match=message):
        rows(content, name)


def test_json_lines_keep_their_types(rows):
    assert [(r.line, r.values) for r in rows('\ufeff{"a": 1}\r\n\r\n{"a": "01"}', "r.jsonl")] == [
        (1, {"a": 1}),
        (3, {"a": "01"}),
    ]


def test_a_workbook_gives_values_as_typed_below_its_title(rows):
    cells = [(150, "0000"), 3.0, 0.1 + 0.2, datetime.date(2024, 1, 2), True, (0.15, "0%")]
    (row,) = rows(xlsx(Sheet=[["Report"], [], list("abcdef"), cells]), "r.xlsx")
    assert (row.line, list(row.values.values())) == (4, ["0150", "3", "0.3", "2024-01-02", "true", "15%"])


def test_the_sheet_is_chosen_by_its_columns_and_never_guessed(rows):
    workbook = xlsx(Notes=[["note"], ["hi"]], Ports=[["City"], ["Oslo"]])
    assert [row.values for row in rows(workbook, "r.xlsx", ["city"])] == [{"City": "Oslo"}]
    with pytest.raises(InputError, match="'Notes', 'Ports'"):
        rows(workbook, "r.xlsx")


def test_rows_stream_in_flat_memory(tmp_path):
    write(tmp_path, {"r.csv": "a,b\n" + f"1,{'x' * 500}\n" * 20_000})
    tracemalloc.start()
    count = sum(1 for _ in read_rows(tmp_path / "r.csv", "r.csv"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 20_000
    assert peak < 2_000_000
