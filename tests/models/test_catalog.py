import subprocess
import sys
from pathlib import Path

import pytest

from promptc.models.catalog import model_info
from promptc.settings import Settings


@pytest.mark.parametrize("model", ["gpt-4o", "openai:gpt-4o", "openai/gpt-4o", "azure:gpt-4o"])
def test_a_listed_model_is_found_under_each_spelling(model):
    info = model_info(model)
    assert (info.context_window, info.input_price, info.native_schema) == (128_000, 2.5e-6, True)


@pytest.mark.parametrize("model", ["openai:my-own", "openai:claude-haiku-4-5", "openai:mode", "large"])
def test_an_unlisted_model_has_tools_but_no_schema_or_price(model):
    info = model_info(model)
    assert (info.native_tools, info.native_schema, info.input_price, info.context_window) == (True, False, None, None)


def test_older_models_have_the_older_encoding():
    assert [model_info(model).encoding for model in ("gpt-4", "gpt-4o")] == ["cl100k_base", "o200k_base"]


def test_the_configuration_gives_a_window(tmp_path):
    (tmp_path / "promptc.yaml").write_text("contextWindows: {'ollama:own': 4096}")
    settings = Settings.load(tmp_path, {"XDG_CONFIG_HOME": str(tmp_path)})
    assert [model_info(model, settings).context_window for model in ("ollama/own", "ollama:other")] == [4096, None]


def test_looking_a_model_up_does_not_import_litellm():
    script = (
        "import sys, promptc.models.aliases as a; assert a.catalog_entry('gpt-4o'); print('litellm' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).strip() == b"False"
