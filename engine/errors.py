"""Refusals. Each message says what is wrong, where, and what to do."""

OUT_OF_MEMORY = "There is not enough memory for this."


class GroupupError(Exception):
    """Base of every refusal; its text is meant for the user."""


class DataError(GroupupError):
    """The data cannot be read, or cannot be clustered as it is."""


class SettingError(GroupupError):
    """A setting has a value that cannot work. `setting` names it, so a form can point at it."""

    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting
