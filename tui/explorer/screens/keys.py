"""Keys that several pages have."""

from textual.binding import Binding

# The app has it too; on a page that lists it, it comes early enough to fit in the bottom line.
EXPORT = Binding("e", "app.export", "export", tooltip="Export the rows, a report or a figure")
# These work on every page but Columns, whose own letters came first.
TEACHING = [
    Binding("i", "app.ask", "ask", tooltip="Ask a point why it is in its cluster"),
    Binding("u", "app.draw", "draw", tooltip="Draw your own data, or change these points"),
    Binding(
        "f",
        "app.on_watch('outline')",
        tooltip="Show the method's outline, with this step marked",
        show=False,
    ),
    Binding("t", "app.textbook", "textbook", tooltip="Textbook k-means: 10 random starts"),
    Binding(
        "b", "app.on_watch('by_hand')", "by hand", tooltip="Place the starting centres by hand"
    ),
    Binding("r", "app.new_start", "new start", tooltip="Start again with another seed"),
]
SETTINGS = Binding(
    "s", "app.on_watch('settings')", "settings", tooltip="Go to the settings, or leave them"
)
DATA = Binding("d", "app.choose_data", "data", tooltip="Choose a sample")
METHOD = Binding("m", "app.choose_method", "method", tooltip="Choose the method")
PIN = Binding("p", "app.pin", "pin", tooltip="Pin this result to compare others with")
NETWORK = Binding(
    "n", "app.dialog('network:NetworkDialog')", "network", tooltip="Compare with a neural network"
)
LEAVE = Binding("escape", "app.page('Watch')", "back", tooltip="Go back to the page Watch")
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
