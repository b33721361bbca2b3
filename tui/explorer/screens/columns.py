"""The page that shows each column's role, and changes it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Label

from engine.data.source import ColumnUse, Role, Source
from engine.data.table import Table
from engine.methods.base import Choices
from engine.preparing.naming import (
    stem_of,
    with_extremes,
    with_logs,
    with_next_shape,
    with_order,
    with_reversal,
    with_role,
)
from engine.preparing.options import ColumnOptions
from engine.recipe import Recipe
from engine.wording import count, listing, percent, percent_of, printable
from tui.explorer.keys import HOME_END, UP_DOWN, key, keys
from tui.explorer.messages import Change
from tui.explorer.screens.dialogs import Dialog, dialog_box
from tui.explorer.screens.page import Page
from tui.explorer.widgets.bars import Bar, key_hint, pressing
from tui.explorer.widgets.sheet_view import ChoiceList, SheetView
from tui.report.sheet import Cell, LazyRows, Sheet
from tui.report.tables import cell_text, notes_text, score_text
from tui.session.run import Run
from tui.terminal.palette import Palette
from tui.views.terminal.picture import shorten

_PREVIEW_ROWS = 12
_WIDEST_CELL = 18
# The frame, the role, a usual range, the missing count and the spaces between.
_BESIDE_NAME_AND_REASON = 46
_NAME_CELLS = (12, 40)
# The first rows' cells are listed beside the roles from this width on.
_ROOM_FOR_PREVIEW = 120


class ColumnsPage(Page):
    ABOUT = (
        "What is done with each column, and why. Give the column under the cursor another role "
        "with one key, and the clustering runs again. For several columns, press space on the "
        "first, move to the last, and then press the role's key. In a questionnaire, keep "
        "background such as age out of the clustering: make it described only. Where a guess is "
        "wrong, L takes or undoes logs, O puts words in order, and W keeps all values as typed."
    )
    CSS_PATH = "columns.tcss"
    AUTO_FOCUS = "#columns"
    BINDINGS = [
        *(key(r.key, f"role('{r.name}')", f"Make the column: {r.label}") for r in Role),
        key("u", "units", "Long table: one row per unit, then curves, then back", "reshape"),
        key("space", "mark", "Start or stop selecting several columns", "select"),
        key("s", "average", "Average items like Use1 to Use5 into scores", "average"),
        key("r", "reverse", "Reverse the item's scale, or put it back", "reverse"),
        key("L", "log", "Take logs of the column, or use it as it is", "log"),
        key("O", "order", "Put the column's words in order, as a Likert scale", "order"),
        key("W", "keep_extremes", "Keep all values as typed, or look for extreme ones again"),
        key("backspace,delete", "role('')", "Let the role be guessed again", "guess"),
        key("tab", "notes", "Enlarge the notes, or go back to the columns", "notes"),
        *keys("jump", HOME_END, "Go to the first or last column"),
        key("escape", "unmark", "Stop selecting"),
    ]

    _source: Source | None = None
    _palette = Palette()
    _anchor: int | None = None
    _longest_reason, _has_missing = 0, False

    def body(self) -> ComposeResult:
        yield SheetView("columns")
        yield Bar(id="roles")
        with Horizontal(id="about"):
            detail = SheetView("column")
            detail.can_focus = False
            yield detail
            yield SheetView("notes")

    @property
    def _selected(self) -> range:
        cursor = self.pane("columns").cursor
        anchor = cursor if self._anchor is None else self._anchor
        return range(min(anchor, cursor), max(anchor, cursor) + 1)

    @property
    def _name_room(self) -> int:
        """Names give way to reasons: the pane below has the name in full."""
        spare = self.size.width - _BESIDE_NAME_AND_REASON - self._longest_reason
        return int(np.clip(spare, *_NAME_CELLS))

    def present(self, run: Run, palette: Palette) -> None:
        source, columns, notes = run.data.source, self.pane("columns"), self.pane("notes")
        assert source
        if self._source is None or _shape(self._source) != _shape(source):
            columns.cursor, self._anchor = 0, None
        columns.border_subtitle = _outcome(run)
        notes.border_title, notes.border_subtitle = "Notes", "press : to type an option"
        notes.show(notes_text(run.notes))
        if (source, palette) != (self._source, self._palette):
            self._source, self._palette = source, palette
            self._longest_reason = max(len(brief_reason(use)) for use in source.uses)
            self._has_missing = any(use.missing for use in source.uses)
            self.query_one("#roles", Bar).set_parts(self._legend(source))
            self._draw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    @on(SheetView.Moved)
    def _draw(self) -> None:
        if (source := self._source) is None:
            return
        columns, has_room = self.pane("columns"), self.size.width >= _ROOM_FOR_PREVIEW
        previewed = range(min(len(source.table), _PREVIEW_ROWS) if has_room else 0)
        selected = range(0) if self._anchor is None else self._selected
        headers = ["column", "role", "range", *["missing"] * self._has_missing, "why"]
        headers += [f"row {row + 1}" for row in previewed]

        def line(place: int) -> list[Cell]:
            use = source.uses[place]
            cells = (shorten(cell_text(use.column, row), _WIDEST_CELL) for row in previewed)
            return [*self._summary(use, place in selected), *(Text(cell, "dim") for cell in cells)]

        texts = (0, 1, 2, headers.index("why"))
        sheet = Sheet("", headers, LazyRows(len(source.uses), line), text_columns=texts)
        columns.show(sheet, selectable=True)
        columns.border_title = (
            f"{count(len(selected), 'column')} selected: move, then press a role's key"
            if selected
            else f"{count(len(source.uses), 'column')} of {count(len(source.table), 'row')}"
        )
        if (offer := source.table.offer) and not selected:
            step = f"one row per {offer['by']}" if offer["by"] else "the file's own rows"
            step = f"curves over {offer['across']}" if offer.get("across") else step
            columns.border_title = Text(f"{columns.border_title} · press u for {printable(step)}")
        self._describe(source.uses[columns.cursor], source)

    def _describe(self, use: ColumnUse, source: Source) -> None:
        detail = self.pane("column")
        cells = (cell_text(use.column, row) for row in range(min(len(source.table), _PREVIEW_ROWS)))
        first = "First rows: " + " │ ".join(cell.strip() or "(blank)" for cell in cells)
        preview = Text(shorten(first, max(detail.size.width - 2, 8)), "dim")
        reliability = self.state.run.data.reliability if self.state.run else {}
        remarks = [Text(printable(text)) for text in remarks_on(use, source, reliability) if text]
        detail.border_title = Text(printable(use.column.name))
        detail.show(Text("\n").join([preview, *remarks]), cursor=0)

    def _tint(self, role: Role) -> str:
        plain = replace(self._palette, slots=())  # Roles keep their colours when clusters change.
        return plain.color({Role.CLUSTERED: 2, Role.DESCRIBED: 0, Role.CLASS: 1}.get(role, -1))

    def _summary(self, use: ColumnUse, is_selected: bool) -> list[Cell]:
        style = "reverse" if is_selected else "dim" if use.role is Role.ASIDE else ""
        return [
            Text(shorten(printable(use.column.name), self._name_room), style),
            Text(use.role.label, self._tint(use.role)),
            use.span,
            *[Text(f"{use.missing:,}", "" if use.missing else "dim")] * self._has_missing,
            brief_reason(use),
        ]

    def _legend(self, source: Source) -> Content:
        """The roles with their keys and counts. A click presses the key."""
        counts = Counter(use.role for use in source.uses)
        hints = (
            key_hint(role.key, "", role.key)
            + Content.from_rich_text(Text(f"{role.label} ", self._tint(role)))
            + Content.styled(f"({counts[role]})", "$text-muted")
            for role in Role
        )
        return Content("  ").join(map(pressing, hints, (role.key for role in Role)))

    def _change(self, changes: Callable[[Source, ColumnOptions], Choices]) -> None:
        """An empty choice is taken back, unless it overrules what the sample opens with."""
        run, source = self.state.run, self._source

        def change(asked: Recipe) -> Choices:
            if not (run and source and run.recipe.reads_same_table(asked)):
                return {}  # Another table is on its way.
            wanted = changes(source, asked.column_options)
            return {n: v if v or n in asked.sample.opening else None for n, v in wanted.items()}

        self.action_unmark()
        self.post_message(Change(change))

    def action_role(self, name: str) -> None:
        role, places = Role[name] if name else None, self._selected
        if role is Role.CLASS and len(places) > 1:
            self.notify("Only one column can be the known class.")
        else:
            self._change(lambda source, options: with_role(source, options, places, role))

    def _clustered(self, verb: str) -> list[int]:
        """The places of the selected columns that are clustered on. Warns if there is none."""
        places = [at for at in self._selected if self._source and self._source.uses[at].feeds]
        if not places:
            self.notify(f"Only a column that is clustered on can be {verb}.")
        return places

    def action_reverse(self) -> None:
        if places := self._clustered("reversed"):
            self._change(lambda source, options: with_reversal(source, options, places))

    def action_log(self) -> None:
        if places := self._clustered("logged"):
            self._change(lambda source, _: with_logs(source, places))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "units" or bool(self._source and self._source.table.offer)

    def action_units(self) -> None:
        self._change(with_next_shape)

    def action_keep_extremes(self) -> None:
        self._change(lambda _, options: with_extremes(options))

    def action_order(self) -> None:
        use = self._source.uses[self.pane("columns").cursor] if self._source else None
        if not (use and use.words):
            self.notify("Only a column of a few words can be put in order.")
            return
        words = use.words

        def ordered(levels: tuple[str, ...] | None) -> None:
            if levels is not None:
                self._change(lambda _, options: with_order(options, levels or words, bool(levels)))

        self.app.push_screen(WordOrder(use.column.name, words), ordered)

    def action_average(self) -> None:
        uses = self._source.uses if self._source else ()
        if self.state.asked.column_options.average or _items(uses):
            self._change(lambda _, options: {"average": not options.average})
        else:
            self.notify("No two columns are named like Use1 and Use2.")

    def action_mark(self) -> None:
        self._anchor = self.pane("columns").cursor if self._anchor is None else None
        self._draw()

    def action_unmark(self) -> None:
        self._anchor = None
        self._draw()

    def action_notes(self) -> None:
        self.toggle_class("-notes")
        self.pane("notes" if self.has_class("-notes") else "columns").focus()


class WordOrder(Dialog[tuple[str, ...]]):
    """Closes with the words from low to high, or with none to have their order guessed again."""

    DEFAULT_CSS = "WordOrder ChoiceList { height: auto; max-height: 12; }"
    BINDINGS = [
        *keys("move", UP_DOWN),
        key("space", "hold"),
        key("enter", "apply"),
        key("backspace,delete", "dismiss(())"),
    ]

    def __init__(self, column: str, words: Sequence[str]) -> None:
        super().__init__()
        self._column, self._words, self._is_held = column, list(words), False
        self._listing = ChoiceList()

    def compose(self) -> ComposeResult:
        self._show(0)
        hints = "space take or drop · enter apply · del guess · esc cancel"
        with dialog_box(f"The levels of {self._column}", hints):
            yield Label(
                "Put the lowest first: take a word with space and move it with the arrows. "
                "The order holds for every column with these words."
            )
            yield self._listing

    def _show(self, cursor: int) -> None:
        lines = [Text(f"{at:2}   {printable(word)}") for at, word in enumerate(self._words, 1)]
        if self._is_held:
            lines[cursor] = Text(f"{cursor + 1:2} > {printable(self._words[cursor])}", "bold")
        self._listing.show(lines, selectable=True, cursor=cursor)

    def action_move(self, rows: int) -> None:
        start = self._listing.cursor
        end = (start + rows) % len(self._words)
        if self._is_held:
            self._words.insert(end, self._words.pop(start))
        self._show(end)

    def action_hold(self) -> None:
        self._is_held = not self._is_held
        self._show(self._listing.cursor)

    def action_apply(self) -> None:
        self.dismiss(tuple(self._words))


def _shape(source: Source) -> tuple[Table, int, int]:
    return source.table.file, len(source.table), len(source.uses)


def _outcome(run: Run) -> str:
    """What the roles led to, so that a change is seen to matter."""
    if (report := run.report) is None:
        return "working…"
    parts = [count(report.result.clusters, "cluster")]
    if report.silhouette is not None:
        parts.append(f"silhouette {score_text('silhouette', report.silhouette)}")
    if report.accuracy is not None:
        parts.append(f"accuracy {percent_of(report.accuracy, len(report.data))}")
    return " · ".join(parts)


def _is_averaged(use: ColumnUse) -> bool:
    return bool(use.feeds) and not use.feeds.startswith(use.column.name)


def _items(uses: Sequence[ColumnUse]) -> dict[str, list[str]]:
    """For each clustered column that shares its stem with another: all that have this stem."""
    by_stem = defaultdict(list)
    for use in uses:
        if use.feeds and (stem := stem_of(use.column.name).casefold()):
            by_stem[stem].append(use.column.name)
    return {name: names for names in by_stem.values() if len(names) > 1 for name in names}


def brief_reason(use: ColumnUse) -> str:
    """What was done to the column, or else why it has its role."""
    done = {
        "reversed": use.is_reversed,
        f"in {use.feeds}" if use.is_reversed else f"in the score {use.feeds}": _is_averaged(use),
        "logged": use.is_logged,
        count(use.extremes, "extreme value"): use.extremes > 0,
    }
    return ", ".join(words for words, is_so in done.items() if is_so) or use.reason


def remarks_on(use: ColumnUse, source: Source, reliability: Mapping[str, float]) -> list[str]:
    sentence = f"{use.role.label.capitalize()}: {use.reason}."
    if use.is_logged:
        sentence += " Its logarithms are used; L undoes that."
    if use.extremes:
        sentence += (
            f" {count(use.extremes, 'extreme value')} treated as missing; W keeps all as typed."
        )
    if len(use.words) > 2:
        sentence += " O puts its words in order."
    if use.missing:
        sentence += f" Missing in {percent(use.missing / len(source.table))} of the rows."
    items = _items(source.uses)
    if use.column.name in items and source.table.has_header:
        names = listing(items[use.column.name], most=5)
        alpha = f", with alpha {reliability[use.feeds]:.3f}" if use.feeds in reliability else ""
        sentence += (
            f" {use.feeds} is the mean of {names}{alpha}."
            if _is_averaged(use)
            else f" If {names} measure one thing, s averages them."
        )
    elif use.feeds and 2 * len(items) > sum(bool(other.feeds) for other in source.uses):
        sentence += " If it is background, such as age, and not an answer, press t."
    return [use.column.label, sentence]
