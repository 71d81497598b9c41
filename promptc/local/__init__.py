"""The embedded models, which run on this machine's CPU. They need the `local` extra."""

from functools import cache
from importlib.util import find_spec

from promptc.errors import InputError, suggest

REPOSITORIES = {"default": "HuggingFaceTB/SmolLM2-360M-Instruct", "embeddings": "Xenova/all-MiniLM-L6-v2"}
REVISIONS = {
    "default": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "embeddings": "751bff37182d3f1213fa05d7196b954e230abad9",
}
CONTEXT_WINDOW = 4096
"""Half of what the model can read: CTranslate2 needs memory in the square of a prompt's length."""
LONGEST_ANSWER = 2048

_LIBRARIES = ("ctranslate2", "huggingface_hub", "llguidance", "onnxruntime", "tokenizers")


@cache
def available() -> bool:
    """Whether the `local` extra is installed. Imports none of it."""
    return all(find_spec(library) for library in _LIBRARIES)


def describe(name: str) -> str:
    """What `local:NAME` is, in a few words."""
    if name not in REPOSITORIES:
        hint = suggest(name, REPOSITORIES) or "use local:default or local:embeddings"
        raise InputError(f"unknown embedded model 'local:{name}'", hint=hint)
    return f"{REPOSITORIES[name]} on this machine's CPU"
