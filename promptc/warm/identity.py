"""What a command cannot hand over, and so must have in common with the resident that serves it."""

# ruff: noqa: PTH115, PTH116, PTH123, PTH208
import os
import sys

import promptc

# Read by Python, the C library or OpenSSL as they start.
_START_PREFIXES = ("PYTHON", "LC_", "LD_", "MALLOC_", "OPENSSL_")
_START_NAMES = ("LANG", "LOCPATH", "GLIBC_TUNABLES", "SSL_CERT_FILE", "SSL_CERT_DIR")
_SECRET_WORDS = ("KEY", "TOKEN", "SECRET", "PASS")
_STATUS = (b"Uid", b"Gid", b"Groups", b"Cap", b"NoNewPrivs", b"Seccomp", b"Cpus_allowed:", b"Mems_allowed:")
_FILES = ("limits", "cgroup", "attr/current", "oom_score_adj")
_PRIME = 2**64 - 59


def why_off() -> str | None:
    if os.environ.get("PROMPTC_WARM", "").lower() in ("0", "false", "no", "off"):
        return f"PROMPTC_WARM is {os.environ['PROMPTC_WARM']}"
    if "CI" in os.environ:
        return "CI is set"
    # macOS has fork, but its system libraries may crash after one, and its sandboxes cannot be told apart.
    return None if sys.platform == "linux" else "it needs Linux"


def start_variables() -> dict[str, str]:
    """The resident's whole environment."""
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if (name in _START_NAMES or name.startswith(_START_PREFIXES)) and not any(w in name for w in _SECRET_WORDS)
    }


def resident_name() -> str:
    """The same for two processes exactly when one may run the other's command."""
    flags = sys.flags
    python = (
        sys.prefix,
        os.path.realpath(sys.executable),
        sys.path[0 if flags.safe_path else 1 :],
        sys.getfilesystemencoding(),
        (flags.optimize, flags.dev_mode, flags.ignore_environment, sys.warnoptions),
    )
    whole = ascii((promptc.__file__, python, start_variables(), confinement("self")))
    return f"{int.from_bytes(whole.encode()) % _PRIME:016x}"


def terminal_session(process: int | str = "self") -> int:
    """The id of the session, if it has a terminal, else 0."""
    fields = _stat(process)
    return int(fields[3]) if int(fields[4]) else 0


def confinement(process: int | str) -> list[object]:
    """A process's rights, limits, namespaces and terminal.

    Raises OSError for one that this process may not look into, as from inside a Landlock sandbox.
    """
    folder, fields = f"/proc/{process}", _stat(process)
    root = os.stat(f"{folder}/root")
    niceness, policy = fields[16], fields[38]
    return [
        (root.st_dev, root.st_ino, niceness, policy, terminal_session(process)),
        [os.readlink(f"{folder}/ns/{name}") for name in sorted(os.listdir(f"{folder}/ns"))],
        [line for line in _read(f"{folder}/status").split(b"\n") if line.startswith(_STATUS)],
        [_read(f"{folder}/{name}") for name in _FILES],
    ]


def _stat(process: int | str) -> list[bytes]:
    with open(f"/proc/{process}/stat", "rb", buffering=0) as file:
        return file.read().rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    """Empty where this kernel has no such file."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
