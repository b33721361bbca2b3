"""Keys that several pages have."""

from textual.binding import Binding

# The app has it too; on a page that lists it, it comes early enough to fit in the bottom line.
EXPORT = Binding("e", "app.export", "export", tooltip="Export the rows, a report or a figure")
PAN = [
    Binding("left", "pan(-1)", "pan", key_display="←→", tooltip="See the rest of a wide table"),
    Binding("right", "pan(1)", tooltip="See the rest of a wide table", show=False),
]


def turning(label: str, tooltip: str) -> list[Binding]:
    """Tab and shift+tab, for a page's `action_turn`."""
    return [
        Binding("tab", "turn(1)", label, tooltip=tooltip),
        Binding("shift+tab", "turn(-1)", tooltip=tooltip, show=False),
    ]
