"""The pages, in the order of their number keys. Each is imported when first opened."""

PAGES = {
    "Watch": "tui.screens.watch:WatchPage",
    "Columns": "tui.screens.columns:ColumnsPage",
    "How many?": "tui.screens.how_many:HowManyPage",
    "Groups": "tui.screens.groups:GroupsPage",
    "Rows": "tui.screens.rows:RowsPage",
    "Sweep": "tui.screens.sweep:SweepPage",
    "Compare": "tui.screens.compare:ComparePage",
}
