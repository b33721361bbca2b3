"""From the names that a user types to columns, and back."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import groupby

from engine.errors import SettingError
from engine.reading.cells import folded
from engine.wording import listing

RUN = ".."
"""A..B names the columns from A to B."""
REVERSED = " (reversed)"

_ITEM = re.compile(r"(.*?[^\W_])[ _.-]*(?<!\d)\d+")


def stem_of(name: str) -> str:
    """Use for the item Use3, and Q1 for Q1_2; "" for a name that ends in no number."""
    found = _ITEM.fullmatch(name)
    return found[1] if found and not found[1].isdigit() else ""


def _key(name: str) -> str:
    """A name typed with a bare comma has lost the spaces around it."""
    return folded(name.replace(",", " "))


class Names:
    """Finds columns by the names in force, or by those in the file if they were renamed."""

    def __init__(self, shown: Sequence[str], in_file: Sequence[str]) -> None:
        self._shown, self._in_file = shown, in_file
        self._exact: dict[str, int] = {}
        self._loose: dict[str, int] = {}
        for names in (shown, in_file):
            for place, name in enumerate(names):
                self._exact.setdefault(name, place)
                self._loose.setdefault(_key(name), place)

    def one(self, name: str) -> int | None:
        return self._exact.get(name.strip(), self._loose.get(_key(name)))

    def places(self, setting: str, typed: Sequence[str]) -> list[int]:
        """The columns meant by names, runs, and stems of numbered items."""
        places, first = list[int](), 0
        while first < len(typed):
            # A name that holds commas arrives in pieces.
            for end in range(first + 1, min(first + 10, len(typed)) + 1):
                if found := self._meant(",".join(typed[first:end])):
                    break
            else:
                raise self.refusal(setting, typed[first])
            places, first = places + found, end
        return list(dict.fromkeys(places))

    def _meant(self, name: str) -> list[int]:
        for spelling in (name, name.removesuffix(REVERSED)):
            if (place := self.one(spelling)) is not None:
                return [place]
        for cut in (found.start() for found in re.finditer(r"(?=\.\.)", name)):
            first, last = self.one(name[:cut]), self.one(name[cut + len(RUN) :])
            if first is not None and last is not None:
                return list(range(min(first, last), max(first, last) + 1))
        key = _key(name)
        return [i for i, shown in enumerate(self._shown) if key and _key(stem_of(shown)) == key]

    def refusal(self, setting: str, name: str) -> SettingError:
        close = [
            self._shown[self._loose[key]] for key in get_close_matches(_key(name), self._loose)
        ]
        options = listing(close or self._shown, "or")
        return SettingError(setting, f"No column is named {name}. Try {options}.")

    def name(self, place: int) -> str:
        """The file's own name where that finds the column, since it outlasts any renaming."""
        name = self._in_file[place]
        return name if self.one(name) == place else self._shown[place]

    def typed(self, places: Iterable[int]) -> tuple[str, ...]:
        """The shortest list that `places` reads back as these columns."""
        names = []
        for _, pairs in groupby(enumerate(sorted(places)), lambda pair: pair[1] - pair[0]):
            run = [self.name(place) for _, place in pairs]
            names += [f"{run[0]}{RUN}{run[-1]}"] if len(run) > 2 else run
        return tuple(names)
