"""From the terminal's bytes to Textual's events, less whatever no user meant as a key."""

import codecs
import re
from collections.abc import Callable

from textual._xterm_parser import XTermParser
from textual.events import Key
from textual.message import Message

from tui.terminal.flow_control import ANSWER

_NOISE = re.compile(
    rb"\x1b\[M..."  # A mouse report of the old kind, whose raw bytes would pass for keys.
    rb"|\x1b\[[?>]?[\d;:]*(?:\$y|[nt])|\x1b\[[?>][\d;]*[cu]"  # The terminal's answers.
    rb"|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\)"
    rb"|[\xc2-\xf4][ -~]",  # A character of UTF-8, broken off by the byte after its first.
    re.DOTALL,
)
_UNFINISHED = re.compile(rb"\x1b(?:\[(?:M.{0,2}|[?>]?[\d;:$]{0,32}))?\Z", re.DOTALL)


class Keyboard:
    def __init__(self, on_answer: Callable[[], None]) -> None:
        self._on_answer = on_answer
        self.reset()

    def reset(self) -> None:
        """Forget any half of a character, a code or a paste."""
        self._parser = XTermParser()
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        self._held = b""

    def feed(self, data: bytes) -> list[Message]:
        data = self._held + data
        unfinished = _UNFINISHED.search(data)
        cut = unfinished.start() if unfinished else len(data)
        data, self._held = data[:cut], data[cut:]
        if ANSWER in data:
            self._on_answer()
        text = self._decode(_NOISE.sub(b"", data))
        try:
            return list(self._parser.feed(text)) if text else []
        except (ValueError, LookupError, ArithmeticError):  # Numbers that no key has.
            self.reset()
            return []

    def pause(self) -> list[Message]:
        """Nothing more has come, so an escape was the key and not the start of a code."""
        messages = list(self._parser.tick())
        if self._held == b"\x1b":
            self._held = b""
            messages.append(Key("escape", "\x1b"))
        return messages
