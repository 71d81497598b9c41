import json

import pytest


def spec(template):
    return f"prompt: {json.dumps(template)}"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "loop turns"),
        ("{% set a = [1] %}{% for b in a %}{% do a.append(1) %}{% endfor %}", "loop turns"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "without end"),
        ("{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}", "without end"),
        ("{{ range(10 ** 9) | length }}", "Range too big"),
        ("{{ 9 ** (9 ** 9) }}", "too large a number"),
        ("{{ 'a' * 10000000000 }}", "renders more than"),
        ("{{ ['a' * 1000000] * 1000000 }}", "renders more than"),
        ("{{ 'a' | center(10000000000) }}", "renders more than"),
        ("{{ 'a'.ljust(10000000000) }}", "renders more than"),
        ("{{ '%10000000000d' % 1 }}", "renders more than"),
        ("{{ '{:10000000000}'.format(1) }}", "renders more than"),
        ("{% set a = 'a' * 100000 %}{{ a | replace('a', a) }}", "renders more than"),
        ("{% set n = namespace(a='a') %}{% for _ in range(99) %}{% set n.a = n.a ~ n.a %}{% endfor %}", "renders more"),
        ("{% for _ in range(99999) %}" + "a" * 100_000 + "{% endfor %}", "renders more than"),
        ("{{ " + "(" * 2000 + "1" + ")" * 2000 + " }}", "nested too deeply"),
        ("{% if 1 %}" * 150 + "a" + "{% endif %}" * 150, "template"),
        ("{% include 'self.md' %}", "nested more than 16 deep"),
    ],
    ids=lambda value: value[:40],
)
def test_a_template_past_a_limit_is_refused(folder, template, expected):
    folder.write({"self.md": "{% include 'self.md' %}"})
    assert expected in folder.refusal(spec(template))


@pytest.mark.parametrize(
    "expression",
    [
        "''.__class__",
        "cycler.__init__.__globals__",
        "files[0].location",
        "files[0].unredacted",
        "files[0]['unredacted']",
        "files[0] | attr('unredacted')",
        "'{0.unredacted}'.format(files[0])",
        "grep('a', '*.txt')[0].file.read_bytes()",
        "git._git",
    ],
)
def test_a_template_cannot_reach_past_its_values(folder, expression):
    folder.write({"a.txt": "a"})
    assert "unsafe" in folder.refusal(spec(f"{{{{ {expression} }}}}"), files=["a.txt"])


def test_a_fault_while_rendering_is_placed(folder):
    message = folder.refusal("prompt: |\n  system:\n  one\n  {{ 1 / 0 }}\n")
    assert message.startswith("s.genai.yaml:4:3: template: division by zero")
