"""An answer as it grows: its tokens, the text that is safe to show, and why it ended."""

import codecs
from collections.abc import Callable, Sequence

from llguidance import LLTokenizer


class Transcript:
    def __init__(self, vocabulary: LLTokenizer, limit: int, stop: Sequence[str], emit: Callable[[str], None]) -> None:
        self.tokens: list[int] = []
        self.finish_reason: str | None = None
        self._vocabulary = vocabulary
        self._limit = limit
        self._stop = [each for each in stop if each]
        self._emit = emit
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""

    def add(self, token: int) -> None:
        if self.finish_reason:
            return
        if len(self.tokens) == self._limit and token != self._vocabulary.eos_token:
            self.end("length")
            return
        if self._vocabulary.is_special_token(token):
            self.end()
            return
        self.tokens.append(token)
        self._held += self._decoder.decode(self._vocabulary.decode_bytes([token]))
        if found := [self._held.index(stop) for stop in self._stop if stop in self._held]:
            self._held = self._held[: min(found)]
            self.end()
        else:
            # The end of the text may be the start of a stop sequence.
            self._release(len(self._held) - max(map(len, self._stop), default=1) + 1)

    def end(self, reason: str = "stop") -> None:
        self.finish_reason = self.finish_reason or reason
        self._release(len(self._held))

    def _release(self, count: int) -> None:
        if count > 0:
            self._emit(self._held[:count])
            self._held = self._held[count:]
