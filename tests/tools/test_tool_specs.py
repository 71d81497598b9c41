"""The built-in specs agree with the code and the specs that they name."""

import inspect
import keyword
import pkgutil

import pytest
import yaml

from promptc.errors import Source
from promptc.shipped import SPECS
from promptc.spec.reader import read_spec
from promptc.workspace import Workspace

PATHS = {path.name.removesuffix(".genai.yaml"): path for path in sorted(SPECS.rglob("*.genai.yaml"))}
WRITTEN = {
    name: yaml.safe_load(path.read_text("utf-8"))
    for name, path in PATHS.items()
    if path.parent.name in ("tools", "agents", "system")
}


@pytest.mark.parametrize("name", WRITTEN)
def test_a_built_in_spec_is_valid_and_names_only_built_in_ids(name, tmp_path):
    faults = []
    read_spec(Source(name, PATHS[name].read_text("utf-8")), PATHS[name], Workspace(tmp_path), faults, False)
    assert faults == []
    for named in (WRITTEN[name].get(key, []) for key in ("tools", "system")):
        assert set([named] if isinstance(named, str) else named) <= PATHS.keys()


@pytest.mark.parametrize("name", [name for name, spec in WRITTEN.items() if "python" in spec])
def test_a_tool_takes_its_required_arguments_alone_and_all_of_them(name):
    declared = WRITTEN[name].get("parameters", {})
    properties = declared.get("properties", declared)
    defaulted = [key for key, schema in properties.items() if "default" in schema]
    signature = inspect.signature(pkgutil.resolve_name(WRITTEN[name]["python"]))
    for given in (properties, [*declared.get("required", properties), *defaulted]):
        signature.bind("context", **{key + "_" * keyword.iskeyword(key): None for key in given})
