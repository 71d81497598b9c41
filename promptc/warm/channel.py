"""The private folder that holds the sockets, and the messages that pass through them."""

# ruff: noqa: PTH117, PTH118
import _socket
import marshal
import os
import sys

from promptc.warm.identity import confinement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

READY = "ready"
"""The id of the process that would run the command, and the variables that rule it out."""
STARTED = "started"
"""Sent before the command does anything. Until then, the client may run it by itself."""
ENDING = "ending"
"""The exit code, from a command whose interpreter has yet to shut down."""
ENDED = "ended"
"""The exit code, or minus the signal."""

MOST_DESCRIPTORS = 250
_INT = 4


def folder_path() -> str:
    places = (os.environ.get(name, "") for name in ("XDG_RUNTIME_DIR", "TMPDIR"))
    place = next((place for place in places if os.path.isabs(place) and os.access(place, os.W_OK)), "/tmp")
    return os.path.join(place, f"promptc-{os.geteuid()}")


def open_folder() -> int:
    """A descriptor, so that the folder cannot be swapped after it was checked."""
    folder = os.open(folder_path(), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    facts = os.fstat(folder)
    if facts.st_uid != os.geteuid() or facts.st_mode & 0o077:
        os.close(folder)
        raise PermissionError(f"{folder_path()} is not private to you")
    return folder


def address(folder: int, name: str) -> str:
    """Short enough for a socket, however deep the folder is."""
    return f"/proc/self/fd/{folder}/{name}.socket"


def check_peer(connection: _socket.socket) -> None:
    """Raises unless the other end is the same user, confined in the same way."""
    credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 3 * _INT)
    process, user, _ = memoryview(credentials).cast("I")
    if user != os.geteuid() or confinement(process) != confinement("self"):
        raise PermissionError("the other end belongs to another user or sandbox")


def send(connection: _socket.socket, message: "Any", descriptors: "list[int] | tuple[()]" = ()) -> None:
    body = marshal.dumps(message)
    rights = b"".join(number.to_bytes(_INT, sys.byteorder) for number in descriptors)
    extra = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)] if rights else []
    whole = len(body).to_bytes(_INT) + body
    if rest := whole[connection.sendmsg([whole], extra, _socket.MSG_NOSIGNAL) :]:
        connection.sendall(rest, _socket.MSG_NOSIGNAL)


def receive(connection: _socket.socket) -> "tuple[Any, list[int]]":
    """A message and the descriptors that came with it."""
    room = _socket.CMSG_SPACE(MOST_DESCRIPTORS * _INT)
    head, extra, _, _ = connection.recvmsg(_INT, room, _socket.MSG_CMSG_CLOEXEC)
    size, body = int.from_bytes(head), b""
    while len(body) < size and (piece := connection.recv(size - len(body))):
        body += piece
    if not head or len(body) < size:
        raise ConnectionResetError("the other end has gone")
    return marshal.loads(body), [number for _, _, rights in extra for number in memoryview(rights).cast("i")]
