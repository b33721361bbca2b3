"""The names that a user gives to the groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import SettingError
from engine.settings import Settings, rare_setting
from engine.wording import count


@dataclass(frozen=True)
class NameOptions(Settings):
    group_names: tuple[str, ...] = rare_setting(
        tuple, "Group names", "Names for the clusters, in the order of their numbers."
    )


def checked_names(names: Sequence[str] | str, clusters: int) -> tuple[str, ...]:
    """One for each cluster, or none at all; or a refusal."""
    given = NameOptions.pick({"group_names": names}).group_names
    if given and len(given) != clusters:
        raise SettingError(
            "group_names",
            f"There {'is' if clusters == 1 else 'are'} {count(clusters, 'cluster')}, but "
            f"--group-names has {count(len(given), 'name')}. Give one for each.",
        )
    for name, times in Counter(given).items():
        if times > 1:
            raise SettingError("group_names", f"Two groups are both called {name}.")
    return given
