"""What the terminal can show, going by the environment."""

import os
import re
import sys

_WITHOUT_UNICODE = re.compile(r"linux.*|vt\d+.*|ansi|cons25|dumb")
_WITHOUT_COLOR = re.compile(r"vt\d+.*|dumb|.*-m(ono)?")
_SIXTEEN_COLORS = re.compile(r"xterm|screen(\.\w+)?|tmux|rxvt|putty|.*-(8|16)?color|")


def shows_unicode() -> bool:
    locales = [os.environ.get(name, "") for name in ("LC_ALL", "LC_CTYPE", "LANG")]
    if _python_replaced_the_c_locale():
        del locales[1]
    locale = next(filter(None, locales), "C")
    term = os.environ.get("TERM", "")
    return "utf8" in locale.lower().replace("-", "") and not _WITHOUT_UNICODE.fullmatch(term)


def color_count() -> int:
    """0, 16, or 256 for at least that many."""
    term = os.environ.get("TERM", "")
    if os.environ.get("NO_COLOR") or _WITHOUT_COLOR.fullmatch(term):
        return 0
    if _WITHOUT_UNICODE.fullmatch(term):
        return 16
    return 16 if _SIXTEEN_COLORS.fullmatch(term) and not os.environ.get("COLORTERM") else 256


def _python_replaced_the_c_locale() -> bool:
    """Under LANG=C, Python itself sets LC_CTYPE to C.UTF-8, and turns on its UTF-8 mode."""
    coerced = os.environ.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8")
    return coerced and bool(sys.flags.utf8_mode)
