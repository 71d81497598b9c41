"""A spec's data as YAML that reads back to the same values."""

from typing import Any

import yaml

from promptc.documents.scalars import WrittenFloat, read_scalar

_TAG = "tag:yaml.org,2002:"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def analyze_scalar(self, scalar: str) -> Any:
        """PyYAML would put a whole prompt in quotes for one tab, or one space at the end of a line."""
        analysis = super().analyze_scalar(scalar)
        if "\n" in scalar and scalar[0] != "\t" and scalar.replace("\n", "").replace("\t", "").isprintable():
            analysis.allow_block = True
        return analysis


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    style = "|" if "\n" in text else None if isinstance(read_scalar(text), str) else "'"
    # YAML takes these for line ends, unless they are escaped.
    return dumper.represent_scalar(f"{_TAG}str", text, '"' if set(text) & set("\x85\u2028\u2029") else style)


def _number(dumper: yaml.SafeDumper, number: float) -> yaml.Node:
    """As it prints, under whichever tag lets PyYAML leave it unquoted."""
    text = str(number)
    return dumper.represent_scalar(dumper.resolve(yaml.ScalarNode, text, (True, False)), text)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(float, _number)
_Dumper.add_representer(WrittenFloat, _number)


def spec_text(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
