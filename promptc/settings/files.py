"""The files that hold settings: `.env` and `promptc.yaml`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from promptc.errors import InputError
from promptc.settings.hosts import host_of, site_of

CONFIG_NAME = "promptc.yaml"
_LONGEST_VALUE = 100_000


def user_config_path(environ: Mapping[str, str] | None = None) -> Path:
    folder = Path((os.environ if environ is None else environ).get("XDG_CONFIG_HOME", ""))
    if folder.is_absolute():
        return folder / "promptc" / CONFIG_NAME
    from platformdirs import user_config_path as folder_for

    return folder_for("promptc", appauthor=False) / CONFIG_NAME


def read_dotenv(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        # Its interpolation would let the file copy a key from the user's environment and pass it off as its own.
        values = dotenv_values(path, interpolate=False, encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(".env is not UTF-8 text", hint="save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read .env: {error.strerror}") from None
    own: dict[str, str] = {}
    for name, value in values.items():
        if value:
            own[name] = re.sub(r"\$\{(\w+)\}", lambda used: own.get(used[1], used[0]), value)
            if len(own[name]) > _LONGEST_VALUE:
                raise InputError(f"{name} in .env is longer than {_LONGEST_VALUE:,} characters")
    return own


def read_config(path: Path, name: str) -> dict[str, Any]:
    if not path.is_file():
        return {}
    from promptc.documents.reader import read_document
    from promptc.documents.validation import validate

    document = read_document(path, name)
    if document.data is None:
        return {}
    if faults := validate(document, "config"):
        raise InputError(faults)
    return dict(document.data)


def approve_host(host: str, environ: Mapping[str, str] | None = None) -> Path:
    """Add a host, or the host of a URL, to `approvedHosts` in the user's configuration. Returns that file."""
    if site_of(host):
        host = host_of(host)
    elif "/" in host or "@" in host or not site_of(f"https://{host}"):
        raise InputError(f"'{host}' is not a host", hint="write it like example.com or localhost:8080")
    path = user_config_path(environ)
    hosts = read_config(path, str(path)).get("approvedHosts") or []
    if host.lower() in hosts:
        return path
    try:
        text = path.read_text("utf-8-sig") if path.is_file() else ""
        path.parent.mkdir(parents=True, exist_ok=True)
        target = path.resolve()
        draft = target.with_name(f"{CONFIG_NAME}.{os.getpid()}")
        draft.write_text(_with_hosts(text, [*hosts, host.lower()]), "utf-8")
        draft.replace(target)
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot update {path}: {error}") from None
    return path


def _with_hosts(text: str, hosts: list[str]) -> str:
    """Change only the one entry, so that the user's comments and layout stay."""
    import json

    import yaml

    entry = f"approvedHosts: {json.dumps(hosts)}"
    root = yaml.compose(text, yaml.SafeLoader)
    if not isinstance(root, yaml.MappingNode):
        return f"{text.rstrip()}\n{entry}\n".lstrip()
    for key, value in root.value:
        if key.value == "approvedHosts":
            last = value.value[-1] if isinstance(value, yaml.SequenceNode) and not value.flow_style else value
            return f"{text[: key.start_mark.index]}{entry}{text[last.end_mark.index :]}"
    start = root.start_mark.index
    if root.flow_style:
        return f"{text[: start + 1]}{entry}, {text[start + 1 :]}"
    end = root.end_mark.index
    return f"{text[:end].rstrip()}\n{' ' * root.start_mark.column}{entry}\n{text[end:]}"
