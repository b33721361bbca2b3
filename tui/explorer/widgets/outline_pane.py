"""A method's textbook form, with the line of the step on screen marked."""

from textual.content import Content
from textual.widgets import Static

from engine import Method


class OutlinePane(Static):
    _shown: tuple[type[Method], str] | None = None

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.border_subtitle = "f closes"

    def present(self, method: Method, kind: str) -> None:
        before, self._shown = self._shown, (type(method), kind)
        if before == self._shown:
            return
        is_new = before is None or before[0] is not type(method)
        if is_new:
            self.border_title = Content(f"How {method.title} works")
        lines = [
            Content.styled(f"▶ {line}", "bold $accent")
            if name == kind
            else Content.styled(f"  {line}", "$text-muted")
            for name, line in method.outline.items()
        ]
        self.update(Content("\n").join(lines) or "This method gives no outline.", layout=is_new)
