"""The files that are never read, sent or written: environment files, private keys and git's own folder."""

import re

WHY_PROTECTED = ".env files, private keys and .git/ are never read or written"

_PROTECTED_NAME = re.compile(
    r"""
      \.git | git~\d | env~\d           # with the short names that Windows gives them
    | \.env(rc)? ([._~-].*)? | .+\.env
    | id_(rsa|dsa|ecdsa|ed25519) ([_-][^.]*)? (\.(bak|old))? | ssh_host_\w+_key
    | .+\.(pem|key|p8|p12|pfx|ppk|jks|keystore)
    """,
    re.VERBOSE | re.DOTALL,
)
_ENV_TEMPLATE = re.compile(
    r"\.env.*[._-](example|sample|template|tmpl|tpl|dist)|(.*[._-])?(example|sample|template)\.env"
)


def is_protected(path: str) -> bool:
    return any(map(is_protected_name, path.replace("\\", "/").split("/")))


def is_protected_name(name: str) -> bool:
    # Windows and macOS open `.ENV` as `.env`; Windows also drops a stream name, and trailing dots and spaces.
    name = name.partition(":")[0].rstrip(". ").casefold()
    return bool(_PROTECTED_NAME.fullmatch(name)) and not _ENV_TEMPLATE.fullmatch(name)
