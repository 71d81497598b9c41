import re
from pathlib import Path

import pytest

from scripts.reference import PAGE, reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"^```yaml\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S))
    if re.search(r"^(prompt|messages|text|steps):", block, re.M)
]


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run: uv run python -m scripts.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.M | re.S)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


@pytest.mark.parametrize("text", EXAMPLES)
def test_every_spec_in_the_docs_loads(folder, text):
    for module, function in re.findall(r"python: (\w+\.py):(\w+)", text):
        folder.write({module: f"def {function}(a: float, b: float): ..."})
    folder.write(dict.fromkeys(re.findall(r"""include ["']([^"']+)""", text), ""))
    assert folder.load(text).spec.task
