"""The folders that hold the embedded models: filled once from Hugging Face, then used with no network."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from promptc.errors import RunError
from promptc.local import REPOSITORIES, REVISIONS


def model_folder(name: str, build: Callable[[Path], None]) -> Path:
    """The folder of a model. `build` fills a draft that is then renamed, so a folder that exists is whole."""
    folder = user_cache_path("promptc") / "models" / f"{REPOSITORIES[name].split('/')[1]}-{REVISIONS[name][:12]}"
    if folder.is_dir():
        return folder
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                print(f"Setting up {REPOSITORIES[name]} in {folder}. This happens once.", file=sys.stderr)
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                build(draft)
                draft.rename(folder)
    except OSError as error:
        raise RunError(f"cannot store the embedded model in {folder}: {error}") from error
    return folder


def download(name: str, file: str) -> Path:
    """One file of a model's repository, from Hugging Face's cache or else the hub, with a progress bar."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORIES[name], file, revision=REVISIONS[name]))
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise RunError(
            f"cannot download {file} of {REPOSITORIES[name]} from Hugging Face: {error}",
            hint="the embedded model needs the network once; check the connection, or set HF_ENDPOINT to a mirror",
        ) from error
