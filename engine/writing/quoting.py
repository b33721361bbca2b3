"""A command as text that is safe both to show and to paste into a shell."""

import os
import re
import shlex
from collections.abc import Iterable

from engine.wording import printable


def shell_command(words: Iterable[str], ascii_only: bool = False) -> str:
    if os.name == "nt":
        return " ".join(map(_quoted_for_windows, words))
    return " ".join(_quoted(word, ascii_only) for word in words)


def _quoted_for_windows(word: str) -> str:
    """Double quotes serve both of its shells. PowerShell's single ones keep $ and ` from acting."""
    word = printable(word)
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    if re.search('["$`%!“”„]', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def _quoted(word: str, ascii_only: bool) -> str:
    if word.isprintable() and (word.isascii() or not ascii_only):
        return shlex.quote(word)
    # The form $'...' spells out any byte. Octal escapes have a fixed length in every shell.
    spelt = (
        chr(byte) if 32 <= byte < 127 and byte not in b"\\'!" else f"\\{byte:03o}"
        for byte in os.fsencode(word)
    )
    return f"$'{''.join(spelt)}'"
