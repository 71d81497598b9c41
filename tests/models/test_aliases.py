import pytest

from promptc.errors import InputError
from promptc.models.aliases import alias_names, resolve_model, unserved
from promptc.models.catalog import catalog_entry
from promptc.models.providers import PROVIDERS
from promptc.settings import Settings, user_config_path


@pytest.fixture
def settings(tmp_path):
    return lambda **environ: Settings.load(tmp_path, {"XDG_CONFIG_HOME": str(tmp_path / "config"), **environ})


def test_each_source_of_an_alias_wins_over_the_one_before(settings, tmp_path, monkeypatch):
    def small(**environ):
        return resolve_model("small", settings(**environ)).model

    monkeypatch.setattr("promptc.local.available", lambda: False)
    assert small() is None
    monkeypatch.setattr("promptc.local.available", lambda: True)
    assert small() == "local:default"
    assert small(ANTHROPIC_API_KEY="k").startswith("anthropic:")
    own = user_config_path(settings().environ)
    own.parent.mkdir(parents=True)
    own.write_text("models: {small: 'ollama:user'}")
    assert small(ANTHROPIC_API_KEY="k") == "ollama:user"
    (tmp_path / "promptc.yaml").write_text("models: {small: 'ollama:workspace'}")
    assert small() == "ollama:workspace"
    assert small(PROMPTC_MODEL_SMALL="ollama:variable") == "ollama:variable"


def test_guard_has_no_default(settings):
    assert resolve_model("guard", settings(OPENAI_API_KEY="k")).model is None


def test_an_alias_may_stand_for_another_but_not_in_a_circle(settings):
    assert resolve_model("fast", settings(PROMPTC_MODEL_FAST="small", PROMPTC_MODEL_SMALL="gpt-4o")).model == "gpt-4o"
    with pytest.raises(InputError, match="large -> small -> large"):
        resolve_model("large", settings(PROMPTC_MODEL_LARGE="small", PROMPTC_MODEL_SMALL="large"))


def test_an_unknown_alias_gets_a_suggestion_from_the_users_own_too(settings):
    assert "fast" in alias_names(settings(PROMPTC_MODEL_FAST="a:b"))
    with pytest.raises(InputError, match="did you mean 'fast'"):
        resolve_model("fsat", settings(PROMPTC_MODEL_FAST="a:b"))


def test_an_unset_variable_is_left_for_the_call(settings):
    assert resolve_model("azure:${env:NAME}", settings()).model == "azure:${env:NAME}"
    assert resolve_model("azure:${env:NAME}", settings(NAME="mine")).model == "azure:mine"


def test_with_no_model_the_ways_to_get_one_are_listed():
    assert all(way in str(unserved("large")) for way in ("OPENAI_API_KEY", "ollama", "`local` extra"))


def test_every_default_model_is_one_that_litellm_lists():
    models = [f"{each.name}:{model}" for each in PROVIDERS.values() for model in each.aliases.values() if model]
    assert [model for model in models if not catalog_entry(model)] == []


def test_a_models_name_cannot_take_in_a_key(settings):
    with pytest.raises(InputError, match=r"'openai:\[redacted\]' would hold a credential"):
        resolve_model("openai:${env:OPENAI_API_KEY}", settings(OPENAI_API_KEY="the-users-key"))
