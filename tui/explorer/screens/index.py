"""The pages, in the order of their number keys. Each is imported when first opened."""

PAGES = {
    "Watch": "tui.explorer.screens.watch:WatchPage",
    "Columns": "tui.explorer.screens.columns:ColumnsPage",
    "How many?": "tui.explorer.screens.how_many:HowManyPage",
    "Groups": "tui.explorer.screens.groups:GroupsPage",
    "Rows": "tui.explorer.screens.rows:RowsPage",
    "Sweep": "tui.explorer.screens.sweep:SweepPage",
    "Compare": "tui.explorer.screens.compare:ComparePage",
}
