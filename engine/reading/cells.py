"""What one cell says: a number, a date, a sequence, or nothing."""

import math
import re
import unicodedata
from enum import Enum, auto

from engine.wording import printable

DNA_LETTERS = ("A", "C", "G", "T")
EITHER_MARK = ".,"
"""As a column's decimal mark: some of its cells have a point, and some a comma."""

_BLANKS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "..", "na", "n/a", "n.a", "<na>", "nan", "null", "\\n"}
    | {"#n/a", "#n/d", "#n/b", "#nv", "#i/t", "#н/д", "$null$", "(null)"}
)
# A spreadsheet's errors in any language, such as #DIV/0! and #WERT!.
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]*[!?]")
_MARKS = re.compile(r"[-*_.?#/]+")
# Among numbers or Likert answers these are missing values. Among categories they are categories.
_NON_ANSWERS = frozenset(
    {"none", "missing", "unknown", "nd", "n.d", "no answer", "no response", "not applicable"}
    | {"don't know", "do not know", "i don't know", "not sure", "no opinion", "can't say"}
    | {"prefer not to say", "prefer not to answer", "refused", "en osaa sanoa", "eos"}
    | {"dont know", "unsure", "does not apply", "keine angabe", "k.a", "weiss nicht", "vet ej"}
    | {"ne sait pas", "je ne sais pas", "no sabe", "no sé", "ns/nc", "weet niet", "nie wiem"}
)
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")
_INVISIBLE = dict.fromkeys(map(ord, "\x00\u200b\u200e\u200f\ufeff")) | {ord("’"): "'"}
_PLAIN_SIGNS = str.maketrans("−–－．，", "---.,")
# Not any three capitals: ABC 123 is an ID.
_CURRENCY_WORDS = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|BRL|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|ZAR|"
    "MXN|IDR|KRW|SGD|HKD|AED|SAR|NGN|KES|PHP|THB|VND|MYR|PKR|RM|Rs|Fr|[Kk]r|zł|Kč|Ft|lei|TL|руб|"
    "грн|лв"
)
_CURRENCY_SIGN = "(?:[A-Z]{0,3}[$¥]|[£\u20a0-\u20bf฿元円원]|Rp\\.?)"
# A word needs a space or decimals after it: RM101 is a room.
_BEFORE = re.compile(rf"{_CURRENCY_SIGN}|(?:{_CURRENCY_WORDS})\.?(?=\s|\d+[.,])")
WITH_SIGNS = (  # Compiled only when it is used, since that is slow and few files need it.
    rf"'?([-+]?)((?:{_BEFORE.pattern})?\s?)([-+]?[\d.,][\d.,' ]*?(?:[eE][-+]?\d+)?)(?:[.,]-)?"
    rf"(\s?(?:%|{_CURRENCY_SIGN}|(?:{_CURRENCY_WORDS})\.?)?)"
)
"""A number in parts: its sign, a currency, its digits, and a currency or per cent sign."""
# Accountants write -5.00 as (5.00). A bare (5) is as often a footnote or a column's number.
_IN_BRACKETS = rf"^({_BEFORE.pattern})? ?\((?=.*(?:[.,]|{_CURRENCY_SIGN}))(.+)\)$"
# Some write it as 5.00-. A bare 5- is as often a school grade.
_MINUS_LAST = re.compile(r"^([\d.,]+[.,]\d+)-$")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ])\d{3}(\1\d{3})*(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ])\d{3}(\1\d{3})*(,\d*)?"),
}
# "1,200 kg" does not match, because its comma may be a decimal mark or a thousands mark.
_MEASURE = re.compile(
    r"(-?\d{1,15}(?:\.\d+|,(?!\d{3}(?!\d))\d+)?)"
    r"( [^\W\d][a-z/]{0,6}| ?°[cf]?|[kmc]?m|[km]?g|m?s|ml|min|lbs?)"
)
_LIMIT = re.compile(r"[<>≤≥]=? ?(\d{1,15}(?:\.\d+)?)|(\d{1,15}) ?(?:\+|or more|or less|or fewer)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}}|\d\d?:\d\d(:\d\d)?)([t, ].{{0,30}}|\.\d+)?",
    re.IGNORECASE,
)
# Shorter strings of these letters are more often codes, such as the genotype AG.
_SEQUENCE = re.compile(r"[ACGTU][ACGTUN-]{3,}|(?=.*[ACGTU]{3})[N-][ACGTUN-]*", re.IGNORECASE)
# IUPAC's letters for a base that is one of two or three.
_AMBIGUOUS_BASE = re.compile("[RYSWKMBDHV]", re.IGNORECASE)
_QUOTED_CHARACTERS = 40


class Kind(Enum):
    """What a cell is, or most cells of a column."""

    BLANK = auto()
    NUMBER = auto()
    MEASURE = auto()
    ANSWER = auto()
    DATE = auto()
    SEQUENCE = auto()
    WORD = auto()

    @property
    def typed(self) -> bool:
        """Whether a heading can be told from a value of this kind."""
        return self not in (Kind.BLANK, Kind.WORD)


def excerpt(*cells: str) -> str:
    """The start of some cells, in quotes, for a note or a refusal."""
    text = printable(" ".join(" ".join(cells).split()))
    return f'"{text[:_QUOTED_CHARACTERS]}..."' if len(text) > _QUOTED_CHARACTERS else f'"{text}"'


def tidy(cell: str) -> str:
    """Without stray spaces and invisible characters."""
    if not cell.isprintable() or not cell.isascii():
        cell = _COLOUR_CODES.sub("", cell).translate(_INVISIBLE)
    return " ".join(cell.split())


def folded(cell: str) -> str:
    """The cell in a form for comparing: case, spacing and a final full stop do not count."""
    word = tidy(cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).casefold()
    return word.removesuffix(".") or word


def filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def is_blank(word: str) -> bool:
    """Whether a folded cell stands for a missing value, in a column of any kind."""
    return word in _BLANKS or bool(_ERROR.fullmatch(word))


def is_non_answer(word: str) -> bool:
    return word in _NON_ANSWERS or is_blank(word) or bool(_MARKS.fullmatch(word))


def is_date(word: str) -> bool:
    return bool(_DATE.fullmatch(word))


def is_sequence(word: str) -> bool:
    """DNA or RNA. About one letter in ten may be ambiguous; proteins and words have more."""
    plain, ambiguous = _AMBIGUOUS_BASE.subn("A", word)
    return ambiguous <= (len(word) + 4) // 10 and bool(_SEQUENCE.fullmatch(plain))


def read_with(cell: str, mark: str) -> float:
    """The number that the cell says if `mark` is the decimal mark, or NaN."""
    typed = _MINUS_LAST.sub(r"-\1", tidy(cell).translate(_PLAIN_SIGNS))
    typed = re.sub(_IN_BRACKETS, r"-\1\2", typed) if "(" in typed else typed
    if not (found := re.fullmatch(WITH_SIGNS, typed)):
        return math.nan
    digits = found[1] + found[3].strip()
    if found[2].startswith("Rp") and re.search(rf"\{mark}\d{{3}}$", digits):
        return math.nan  # Rupiah have no thousandths: Rp 15.000 is fifteen thousand.
    if grouped := _GROUPED[mark].fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if mark == "," and "." in digits:
        return math.nan
    return _finite(digits.replace(mark, "."))


def read_number(cell: str, mark: str = ".") -> float:
    """The cell's number, or NaN. `mark` settles only what can be read both ways, like 1,234."""
    if mark == EITHER_MARK:
        mark = "." if "." in cell else ","
    if mark == "." or "." not in cell:
        value = _finite(cell.replace(mark, "."))
        if not math.isnan(value):
            return value
    if cell[:1].isalpha() and not _BEFORE.match(cell):
        return math.nan
    value = read_with(cell, mark)
    return read_with(cell, "," if mark == "." else ".") if math.isnan(value) else value


def with_unit(word: str) -> tuple[float, str] | None:
    """The parts of "12.5 kg"."""
    found = _MEASURE.fullmatch(word)
    return (float(found[1].replace(",", ".")), found[2].strip()) if found else None


def as_limit(word: str) -> float | None:
    """The number in "5+" or "<0.1"."""
    found = _LIMIT.fullmatch(word)
    return float(found[1] or found[2]) if found else None


def is_number(cell: str) -> bool:
    return not math.isnan(read_number(cell))


def column_letters(place: int) -> str:
    """A column's name in a spreadsheet: A for 0, AA for 26."""
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _finite(digits: str) -> float:
    try:
        value = float(digits)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) and "_" not in digits else math.nan
