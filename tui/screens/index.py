"""The pages, in the order of their number keys. Each is imported when first opened."""

PAGES = {
    "Watch": "tui.screens.watch:WatchPage",
}
