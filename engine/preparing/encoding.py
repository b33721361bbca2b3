"""The first step: the columns to cluster on become numbers, with a distance that suits them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.arrays import Floats
from engine.data.distances import ABUNDANCES, CATEGORY_METRICS, blocks
from engine.data.source import Role
from engine.data.table import Column
from engine.errors import DataError, SettingError
from engine.preparing.categories import as_categories
from engine.preparing.coding import Coding
from engine.preparing.content import Content
from engine.preparing.guess import Decisions
from engine.preparing.pipeline import Batch, FittedStep
from engine.preparing.table_kinds import are_presences
from engine.reading.answers import MOST_LEVELS, is_answer
from engine.reading.cells import DNA_LETTERS, Kind, excerpt, folded, is_non_answer
from engine.reading.tables import check_size
from engine.wording import count, listing

# Millions of numbers of this size can still be added up.
_LARGEST = 1e300
_ROWS_AT_ONCE = 1 << 13


@dataclass(frozen=True, eq=False)
class Encoding(FittedStep):
    kind = "encoding"

    codings: tuple[Coding, ...]
    doubled: tuple[str, ...] = ()
    """Headings that stood twice in the first table too. Their columns are matched in order."""

    def apply(self, batch: Batch) -> None:
        table, needed = batch.table, [coding.column for coding in self.codings]
        exact = {column.name: column for column in table.columns}
        spare = {folded(name): exact[name] for name in exact.keys() - set(needed)}
        if lacking := [name for name in needed if name not in exact and folded(name) not in spare]:
            raise DataError(f"{table.name} has no column named {listing(lacking, 'or')}.")
        parts, doubled = list[Floats](), set(_doubled(table.columns)) - set(self.doubled)
        for coding in self.codings:
            column = exact.get(coding.column) or spare[folded(coding.column)]
            if folded(column.heading or column.name) in doubled:
                raise DataError(f"{table.name} has two columns named {column.name}. Rename one.")
            parts += [*_positions(coding, column)] if coding.letters else [coding.numbers(column)]
        batch.values = np.empty((len(table), len(parts)))
        for block in blocks(len(table), _ROWS_AT_ONCE):  # A block stays in the processor's cache.
            batch.progress("preparing", 0.5 + 0.3 * block.start / len(table))
            for index, part in enumerate(parts):
                batch.values[block, index] = part[block]


def _positions(coding: Coding, column: Column) -> Floats:
    """(letters, rows) each sequence as A 0, C 1, G 2, T 3; NaN for any other letter."""
    if not column.words:
        raise DataError(f"{coding.column} holds numbers, not DNA.")
    check_size(column.name, lines=len(column.numbers), columns=coding.letters)
    typed, missing = map(folded, column.words.texts), coding.missing_words
    words = ["" if is_non_answer(word) or word in missing else word for word in typed]
    lengths = np.array([*map(len, words), 0])[column.words.codes]
    for row in np.flatnonzero((lengths > 0) & (lengths != coding.letters)):
        raise DataError(
            f"Row {row + 1:,} of {column.name} has {lengths[row]} letters where the others "
            f"have {coding.letters}. Align the sequences first."
        )
    joined = "".join(word[: coding.letters].ljust(coding.letters) for word in [*words, ""])
    letters = np.frombuffer(joined.encode("ascii", "replace"), np.uint8)
    meanings = np.full(256, np.nan)
    meanings[[ord(letter.lower()) for letter in DNA_LETTERS]] = range(len(DNA_LETTERS))
    meanings[ord("u")] = meanings[ord("t")]  # RNA has U for T.
    return meanings[letters.reshape(-1, coding.letters)[column.words.codes].T]


def _doubled(columns: Iterable[Column]) -> tuple[str, ...]:
    headings = Counter(folded(column.heading or column.name) for column in columns)
    return tuple(heading for heading, times in headings.items() if times > 1)


def add_encoding(
    batch: Batch, decided: Decisions, metric: str | None, is_picture: bool
) -> tuple[list[Content], str]:
    """Returns the content of each column that the step makes, and the distance that suits them."""
    if not (clustered := {c: d for c, d in decided.items() if d.role is Role.CLUSTERED}):
        each = [f"{c.name}: {d.role.label}, {d.reason}" for c, d in decided.items()]
        found = "; ".join(each[:4] + ["..."] * (len(each) > 4))
        raise DataError(
            f"{batch.table.name} has no column left to cluster on ({found}). Name columns with "
            "--columns. For categories, give --metric gower; for a wrong split, --delimiter."
        )
    has_text = not all(content.numeric for content in clustered)
    only_categories = metric is None and has_text and all(d.is_category for d in clustered.values())
    items = []
    for content, decision in clustered.items():
        # Bare codes that the user includes are numbers after all, unless categories are compared.
        is_number = decision.is_chosen and not content.column.value_labels
        is_compared = metric in CATEGORY_METRICS or only_categories or not is_number
        # Hamming distance has no use for the order of worded answers, so they keep their words.
        is_worded = metric == "hamming" and bool(content.numbering or content.column.value_labels)
        items.append(_item(content, is_worded or (decision.is_category and is_compared)))
    distance, note = _distance(items, metric, is_picture)
    notes = (*_value_notes(decided, items), *filter(None, [note]))
    columns = list[Content]()
    for item in items:
        names = (f"{item.name} {position + 1}" for position in range(item.coding.letters))
        columns += [replace(item, column=replace(item.column, name=n)) for n in names] or [item]
    doubled = _doubled(content.column for content in decided)
    batch.add(Encoding(tuple(item.coding for item in items), doubled, notes=notes))
    return columns, distance


def _item(content: Content, is_category: bool) -> Content:
    if content.holds is Kind.BLANK:
        raise SettingError("include", f"{content.name} is empty, so it cannot be clustered on.")
    if content.holds is Kind.SEQUENCE:
        letters = Counter(map(len, content.words)).most_common(1)[0][0]
        return replace(content, coding=replace(content.coding, levels=DNA_LETTERS, letters=letters))
    if is_category or not content.numeric:
        return as_categories(content)
    if abs(largest := max(content.ends, key=abs)) > _LARGEST:
        raise DataError(
            f"{content.name} holds {largest!r}, which is too large to add up. If it means no "
            f"value, give --missing-codes {largest!r}."
        )
    return content


def _distance(items: Sequence[Content], metric: str | None, is_picture: bool) -> tuple[str, str]:
    """The distance that suits the items, and a note if it is not the usual one."""
    coded = [item for item in items if item.coding.levels]
    if metric and metric in (*CATEGORY_METRICS, "precomputed", *(() if coded else ABUNDANCES)):
        return metric, ""
    if metric is None and not is_picture and are_presences(items):
        return "jaccard", (
            "The table holds presences, mostly 0, so the default distance is jaccard: lacking the "
            "same things does not make two rows alike. To count that too, give --metric euclidean."
        )
    if len(coded) < len(items) and all(len(item.coding.levels) <= 2 for item in coded):
        # Two categories are 1 apart whichever is called 0, so they can pass for numbers.
        named = (c for c in coded if c.coding.levels[0] not in ("0", "blank"))
        pairs = listing(f"{c.name} ({', '.join(c.coding.levels)})" for c in named)
        return "euclidean", pairs and f"Read as 0 and 1: {pairs}."
    suited = "hamming" if len(coded) == len(items) else "gower"
    names = listing(item.name for item in coded if not item.coding.letters)
    if names and metric:
        raise SettingError(
            "metric",
            f"The distance {metric} needs numbers, but there are categories in {names}. "
            f"Give --metric {suited}, or leave them out with --describe.",
        )
    note = f"There are categories in {names}, so a method that needs a distance uses {suited}."
    return suited, note if names else ""


def _value_notes(decided: Decisions, items: Sequence[Content]) -> Iterator[str]:
    """How cells were understood, in the columns that have a part in the result."""
    used = [content for content, d in decided.items() if d.role is not Role.ASIDE]
    boxes = [content for content in used if content.coding.words.get("") == 0]
    scales: dict[frozenset[tuple[str, float]], list[Content]] = {}
    for item in (c for c in items if c.numbering and not c.coding.levels and c not in boxes):
        scales.setdefault(frozenset(item.coding.words.items()), []).append(item)
    for members in scales.values():
        levels = sorted({(n, word) for item in members for word, n in item.numbering.items()})
        yield f"Read {_names(members)} as {', '.join(f'{word} {n}' for n, word in levels)}."
    if boxes:
        yield f"Read {_names(boxes)} as tick boxes, in which a blank means no."
    typed = ((c, c.column.numbers, c.coding.missing_numbers) for c in used)
    codes = {c: numbers[np.isin(numbers, known)] for c, numbers, known in typed if known}
    if coded := [content for content in codes if len(codes[content])]:
        cells = np.concatenate(list(codes.values()))
        yield (
            f"Took {listing(f'{code:.10g}' for code in np.unique(cells))} to mean no answer in "
            f"{count(len(cells), 'cell')} of {_names(coded)}. If these are real values, give "
            "--missing-codes none."
        )
    strays = {c: Counter({w: c.words[w] for w in c.coding.missing_words}) for c in used}
    if stray := [content for content in used if strays[content].total()]:
        words = sum((strays[content] for content in stray), Counter[str]())
        yield (
            f"Took {count(words.total(), 'unreadable cell')} of {_names(stray)} as missing, "
            f"such as {excerpt(words.most_common(1)[0][0])}."
        )
    short = (c for c in used if c.holds is Kind.WORD and 2 < len(c.words) <= MOST_LEVELS)
    if unread := [content for content in short if sum(map(is_answer, content.words)) > 1]:
        yield (
            f"Took {_names(unread)} as categories, since the order of "
            f"{listing(map(excerpt, unread[0].words), most=MOST_LEVELS)} is not known. For a "
            "scale, give its words from low to high with --order."
        )
    texts = {c: {*map(str.strip, w.texts)} for c in used if (w := c.column.words) and not c.numeric}
    if merged := [c for c in texts if sum(folded(t) in c.words for t in texts[c]) > len(c.words)]:
        yield f"In {_names(merged)}, values that differ only in how they were typed count as one."
    if letters := sum(item.coding.letters for item in items):
        yield f"Split the DNA into {letters} positions, coded A 0, C 1, G 2, T 3."


def _names(contents: Sequence[Content]) -> str:
    return listing((content.name for content in contents), most=6)
