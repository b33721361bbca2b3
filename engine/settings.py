"""Settings, declared once as dataclass fields.

The form, the command-line options and validation are all made from these declarations.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Self

from engine.errors import SettingError
from engine.wording import listing

_FLAG_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True)
_FLAG_WORDS |= dict.fromkeys(("false", "no", "off", "0"), False)
# The keys + and - change a real number by about this share of itself.
_NUDGE = 0.1


@dataclass(frozen=True)
class Setting:
    """One setting. `kind` is int, float, bool, str, or tuple for a list of names."""

    kind: type
    default: Any
    label: str
    help: str
    minimum: float | None = None
    maximum: float | None = None
    positive: bool = False
    choices: tuple[str, ...] = ()
    blank: str = "auto"
    """The word for None, which a setting accepts if it is its default."""
    other: Callable[[Any], Any] | None = None
    """Reads a value that is not among the `choices`. If it returns None, the value is refused."""
    in_form: bool = True
    """False for one that the explorer's form lists only once it has been chosen."""
    shared: bool = False
    """Whether it means the same to every method that has it, and so survives a change of method."""
    excludes: tuple[str, ...] = ()
    """The settings that say the same thing in another way: choosing this one unsets them."""
    name: str = ""

    @property
    def option(self) -> str:
        return f"-{self.name}" if len(self.name) == 1 else f"--{self.name.replace('_', '-')}"

    @property
    def negated_option(self) -> str:
        return f"--no-{self.option[2:]}"

    @property
    def numeric(self) -> bool:
        return self.kind in (int, float)

    def as_field(self) -> Any:
        return field(default=self.default, metadata={"setting": self})

    def parse(self, value: Any) -> Any:
        """The value in its proper type, from text or a Python object. Raises SettingError."""
        word = value.strip().lower() if isinstance(value, str) else None
        if self.default is None and (value is None or (self.numeric and word == self.blank)):
            return None
        if self.numeric:
            return self._parse_number(value)
        if self.kind is bool:
            if (flag := _FLAG_WORDS.get(str(value).strip().lower())) is None:
                raise self._refusal("true or false", value)
            return flag
        if self.kind is tuple:
            if isinstance(value, str):  # Split at each comma that has no backslash before it.
                value = [name.replace("\\,", ",") for name in re.split(r"(?<!\\),", value)]
            if not isinstance(value, list | tuple):
                raise self._refusal("a list of names", value)
            return tuple(str(name).strip() for name in value if str(name).strip())
        if not self.choices:
            return str(value)
        if word in self.choices:
            return word
        if self.other and (read := self.other(value)) is not None:
            return read
        raise self._refusal(listing(self.choices, "or"), value)

    def _parse_number(self, value: Any) -> float:
        noun = "a whole number" if self.kind is int else "a number"
        try:
            amount = float(value)
        except (TypeError, ValueError, OverflowError):
            raise self._refusal(noun, value) from None
        if not math.isfinite(amount) or (self.kind is int and not amount.is_integer()):
            raise self._refusal(noun, value)
        if self.positive and amount <= 0:
            raise self._refusal("more than 0", value)
        if self.minimum is not None and amount < self.minimum:
            raise self._refusal(f"at least {self.minimum:,}", value)
        if self.maximum is not None and amount > self.maximum:
            raise self._refusal(f"at most {self.maximum:,}", value)
        return int(amount) if self.kind is int else amount

    def _refusal(self, wanted: str, value: Any) -> SettingError:
        shown = repr(value) if isinstance(value, str) else value
        return SettingError(self.name, f"{self.name} must be {wanted}, not {shown}.")

    def format(self, value: Any) -> str:
        """Text that `parse` reads back as the same value."""
        if value is None:
            return self.blank
        if isinstance(value, bool):
            return "on" if value else "off"
        if isinstance(value, tuple):
            if value and isinstance(value[0], tuple):
                return ";".join(",".join(map(repr, row)) for row in value)
            return ",".join(name.replace(",", "\\,") for name in value)
        return str(value)

    def nudged(self, value: Any, direction: int) -> Any:
        """The next value up (+1) or down (-1). It may be out of range; `parse` says so."""
        if self.kind is bool:
            return not value
        if self.choices:
            place = self.choices.index(value) + direction if value in self.choices else 0
            return self.choices[place % len(self.choices)]
        if value is None:
            return self.minimum or 1
        if self.kind is int:
            return value + direction
        return float(f"{value * (1 + _NUDGE) ** direction:.2g}") if value else direction * _NUDGE


def setting(kind: type, default: Any, label: str, help: str, **details: Any) -> Any:
    """Declare a field of a `Settings` dataclass. `details` are further fields of `Setting`."""
    return Setting(kind, default, label, help, **details).as_field()


def rare_setting(kind: type, label: str, help: str, **details: Any) -> Any:
    """A setting that is unset by default, and that the explorer's form leaves out."""
    return setting(kind, () if kind is tuple else None, label, help, in_form=False, **details)


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are made by `setting`; checked when built."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.parse(getattr(self, name)))

    @classmethod
    @cache
    def declared(cls) -> Mapping[str, Setting]:
        return {
            each.name: replace(each.metadata["setting"], name=each.name) for each in fields(cls)
        }

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """Build from those of `values` that this class declares."""
        return cls(**{name: values[name] for name in cls.declared() if name in values})
