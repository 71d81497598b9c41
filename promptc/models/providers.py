"""The providers that promptc knows by name, and how a model id is split."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from promptc.errors import InputError

LOCAL = "promptc_local"


@dataclass(frozen=True)
class Provider:
    name: str
    """litellm's name for it."""
    key_names: tuple[str, ...]
    endpoint_names: tuple[str, ...]
    endpoint: str = ""
    """The provider's own address. Empty where each customer has another, or where only litellm knows it."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The models that serve the aliases when this provider's key is set."""


def _usual(name: str, endpoint: str = "", **aliases: str) -> Provider:
    prefix = name.upper()
    return Provider(name, (f"{prefix}_API_KEY",), (f"{prefix}_BASE_URL", f"{prefix}_API_BASE"), endpoint, aliases)


def _serving(large: str, small: str, embeddings: str = "") -> dict[str, str]:
    return {"large": large, "small": small, "vision": large, "reasoning": large, "embeddings": embeddings}


_OPENAI_MODELS = _serving("gpt-5.4", "gpt-5.4-mini", "text-embedding-3-small")

# In the order in which they are asked to serve an alias.
_KNOWN = (
    _usual("openai", "https://api.openai.com/v1", **_OPENAI_MODELS),
    _usual("anthropic", "https://api.anthropic.com", **_serving("claude-sonnet-4-6", "claude-haiku-4-5")),
    Provider(
        "gemini",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ("GEMINI_BASE_URL", "GEMINI_API_BASE"),
        "https://generativelanguage.googleapis.com/v1beta",
        _serving("gemini-pro-latest", "gemini-flash-latest", "gemini-embedding-2"),
    ),
    Provider(
        "azure",
        ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
        ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_BASE", "AZURE_API_BASE"),
        aliases=_OPENAI_MODELS,
    ),
    _usual(
        "mistral",
        "https://api.mistral.ai/v1",
        **_serving("mistral-large-latest", "mistral-small-latest", "mistral-embed"),
    ),
    _usual("deepseek", "https://api.deepseek.com/beta", large="deepseek-v4-pro", small="deepseek-flash"),
    _usual("groq", "https://api.groq.com/openai/v1", large="openai/gpt-oss-120b", small="openai/gpt-oss-20b"),
    _usual("xai", "https://api.x.ai/v1", **_serving("grok-4.7", "grok-4.3")),
    _usual("openrouter", "https://openrouter.ai/api/v1"),
    Provider("azure_ai", ("AZURE_AI_API_KEY", "AZURE_INFERENCE_CREDENTIAL"), ("AZURE_AI_API_BASE",)),
    Provider("ollama_chat", ("OLLAMA_API_KEY",), ("OLLAMA_API_BASE", "OLLAMA_HOST"), "http://localhost:11434"),
    _usual("lm_studio", "http://localhost:1234/v1"),
)
PROVIDERS = {provider.name: provider for provider in _KNOWN}

PREFIXES = {
    "google": "gemini",
    "ollama": "ollama_chat",
    "lmstudio": "lm_studio",
    "local": LOCAL,
    "azure_openai": "azure",
    "azure_serverless": "azure_ai",
    "serverless": "azure_ai",
}
"""Other spellings of a provider."""


def provider_named(name: str) -> Provider:
    """Any provider of litellm. Those without an entry here follow its naming of variables."""
    return PROVIDERS.get(name) or _usual(name)


def split_model(model: str) -> tuple[str, str]:
    """litellm's provider and the provider's name for the model. The provider is empty for a bare id."""
    end = min((at for mark in ":/" if (at := model.find(mark)) > 0), default=0)
    prefix = model[:end].lower()
    # Bare ids hold colons too: `ft:gpt-4o:org` and `anthropic.claude-v2:1`.
    if prefix == "ft" or not prefix or "." in prefix:
        return "", model
    return PREFIXES.get(prefix, prefix), model[end + 1 :].strip()


def refuse_closed(model: str) -> None:
    if split_model(model)[0] == "github":
        raise InputError(f"cannot use {model}: GitHub Models closed on 2026-07-30", hint="choose another with --model")
