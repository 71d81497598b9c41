"""The process that holds one model. It reads a request a line, and writes `text` lines and then a last line."""

import json
import os
import sys
import threading
from queue import SimpleQueue
from typing import Any

from promptc.errors import InputError, PromptcError


def _load(name: str) -> Any:
    if name == "embeddings":
        from promptc.local.embeddings import EmbeddingModel

        return EmbeddingModel()
    from promptc.local.chat import ChatModel

    return ChatModel()


def _listen(requests: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    # The parent is gone, so the model stops even in the middle of an answer.
    os._exit(0)


def main(name: str) -> None:
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def send(**event: Any) -> None:
        try:
            replies.write(json.dumps(event).encode() + b"\n")
        except OSError:
            os._exit(0)

    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    model = None
    while True:
        request = json.loads(requests.get())
        try:
            model = model or _load(name)
            send(**model.answer(request, lambda text: send(text=text)))
        except PromptcError as error:
            send(error=str(error), bad_input=isinstance(error, InputError))
        except Exception as error:
            send(error=f"the embedded model failed: {error}", bad_input=False)


if __name__ == "__main__":
    main(sys.argv[1])
