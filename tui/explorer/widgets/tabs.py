"""Tabs in a pane's upper edge."""

from collections.abc import Mapping

from textual.content import Content
from textual.style import Style


def tab_title(titles: Mapping[str, str], current: str) -> Content:
    """Titles by name. A click on one has its name as "tab" in the style's meta."""
    return Content.styled(" │ ", "$border-blurred").join(
        Content.styled(title, "bold $primary" if name == current else "$text-muted").stylize(
            Style.from_meta({"tab": name})
        )
        for name, title in titles.items()
    )
