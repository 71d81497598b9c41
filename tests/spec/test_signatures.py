import pytest

from promptc.errors import InputError, Source
from promptc.spec.signatures import read_signature

TYPES = """
from enum import Enum, StrEnum, auto
from typing import *
class Unit(Enum):
    C = "celsius"
    F = "fahrenheit"
class Side(StrEnum):
    LEFT = auto()
class Point(TypedDict):
    x: float
    label: NotRequired[str]
@dataclass
class Tree:
    children: "list[Tree]" = field(default_factory=list)
Names = list[str]
"""


def read(text, function="f"):
    return read_signature(Source("t.py", text), function)


def fault(text, function="f"):
    with pytest.raises(InputError) as caught:
        read(text, function)
    return str(caught.value)


@pytest.mark.parametrize(
    ("parameter", "schema"),
    [
        ("a", {}),
        ("a=2", {"type": "number", "default": 2}),
        ("a: int = -1", {"type": "integer", "default": -1}),
        ("a: 'bool'", {"type": "boolean"}),
        ("a: Optional[str] = None", {"anyOf": [{"type": "string"}, {"type": "null"}]}),
        ("a: int | str | None", {"anyOf": [{"type": "integer"}, {"type": "string"}, {"type": "null"}]}),
        ("a: typing.Literal['x', 'y']", {"type": "string", "enum": ["x", "y"]}),
        ("a: Names", {"type": "array", "items": {"type": "string"}}),
        ("a: dict[str, int]", {"type": "object", "additionalProperties": {"type": "integer"}}),
        ("a: tuple[int, int]", {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}),
        ("a: Annotated[int, 'Age', Field(ge=0)]", {"type": "integer", "description": "Age", "minimum": 0}),
        ("a: Unit = Unit.F", {"type": "string", "enum": ["celsius", "fahrenheit"], "default": "fahrenheit"}),
        ("a: Side", {"type": "string", "enum": ["left"]}),
        (
            "a: Point",
            {"type": "object", "properties": {"x": {"type": "number"}, "label": {"type": "string"}}, "required": ["x"]},
        ),
        ("a: Tree", {"type": "object", "properties": {"children": {"type": "array", "items": {}}}, "required": []}),
        ("a: other.Thing = make()", {}),
    ],
)
def test_an_annotation_becomes_a_schema(parameter, schema):
    assert read(f"{TYPES}def f({parameter}): ...").parameters["properties"]["a"] == schema


def test_only_parameters_without_a_default_are_required():
    tool = read("\ufeffasync def f(a, b=None, *rest, c, d=now()):\r\n    pass\r\n")
    assert [*tool.parameters["properties"]] == ["a", "b", "c", "d"]
    assert tool.parameters["required"] == ["a", "c"]


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n        city (str): Where to\n            look.",
        ":param city: Where to\n        look.\n    :returns: Text.",
        "Parameters\n    ----------\n    city : str\n        Where to\n        look.",
    ],
)
def test_each_docstring_style_describes_parameters(section):
    tool = read(f'def f(city: str):\n    """Get the weather.\n\n    For today.\n\n    {section}\n    """')
    assert tool.description == "Get the weather.\n\nFor today."
    assert tool.parameters["properties"]["city"]["description"] == "Where to look."


def test_a_misspelt_function_gets_a_suggestion():
    assert "did you mean 'divide'?" in fault("def divide(a, b): ...", "devide")


def test_a_syntax_error_is_placed():
    assert fault("x = 1\ndef f(:\n").startswith("t.py:2:7: invalid Python")


def test_every_bad_parameter_is_reported_at_once():
    message = fault("def f(é, /, a: string, b: bytes): ...")
    assert "t.py:1:7: parameter 'é' of 'f' is positional-only" in message
    assert "t.py:1:13: parameter 'a': unknown type 'string'" in message
    assert "did you mean 'str'?" in message
    assert "cannot give a value of type 'bytes'" in message


def test_a_method_is_not_a_tool():
    assert "t.py:2:5: 'f' is not at the top level" in fault("class A:\n    def f(self): ...")


def test_aliases_that_double_at_each_level_are_refused():
    aliases = "".join(f"A{n + 1} = tuple[A{n}, list[A{n}]]\n" for n in range(30))
    assert "too large" in fault(f"A0 = int\n{aliases}def f(a: A30): ...")
