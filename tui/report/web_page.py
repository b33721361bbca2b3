"""A report as one HTML file that needs no network. Users' text is escaped."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import count

from rich.console import Console

from engine.progress import Progress
from engine.wording import printable, shareable
from tui.report.handout import Block, Handout, Illustration, Section, ShellCommand
from tui.report.sheet import Cell, Prose, Sheet, as_text
from tui.report.step_player import step_player
from tui.views.figures.rendering import rendered

# A terminal's bars. They keep their length only in a monospaced font.
_BARS = re.compile("[━╺╸◂▸│]")
# The page's width in characters, even in a wide font.
_WIDTH, _FEW_COLUMNS = 88, 3
_CONSOLE = Console(color_system="truecolor")


def page(handout: Handout, progress: Progress) -> str:
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8")
        for name in ("web_page.css", "step_player.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # The browser then fetches nothing and runs no other script, whatever the text holds.
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"  # noqa: E501
    numbers, links, parts = count(1), [], []
    for place, section in enumerate(handout.sections):
        progress("writing the report", place / len(handout.sections))
        title = _text(section.title)
        links.append(f'<a href="#part-{place}">{title}</a>')
        parts.append(f'<section id="part-{place}">\n<h2>{title}</h2>')
        parts += [_block(block, handout, numbers, progress) for block in section.blocks if block]
        parts.append("</section>")
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(handout.title)}</title>\n<style>\n{style}</style>\n</head>\n<body>",
        f"<nav>{''.join(links)}</nav>\n<main>",
        f'<h1>{_text(handout.title)}</h1>\n<p class="subtitle">{_text(handout.subtitle)}</p>',
        *parts,
        f"</main>\n<script>{script}</script>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _text(text: str) -> str:
    return escape(shareable(printable(text))).replace(" %", "&nbsp;%")


def _picture(svg: bytes, meaning: str) -> str:
    """As an image, an SVG keeps its styles to itself and can be saved alone."""
    content = base64.b64encode(svg).decode()
    return f'<img alt="{_text(meaning)}" src="data:image/svg+xml;base64,{content}">'


def _block(block: Block, handout: Handout, numbers: Iterator[int], progress: Progress) -> str:
    if isinstance(block, str):
        return f"<p>{_text(block)}</p>"
    if isinstance(block, Section):
        parts = "\n".join(_block(each, handout, numbers, progress) for each in block.blocks if each)
        return f"<section>\n<h3>{_text(block.title)}</h3>\n{parts}\n</section>"
    if isinstance(block, Prose):
        return "\n".join(
            f'<p class="told"><b>{_styled(tag)}</b>{" · " if tag else ""}{_styled(sentence)}</p>'
            for tag, sentence in block.rows
        )
    if isinstance(block, Sheet):
        return _tables(block.cut())
    if isinstance(block, list):
        return f"<ul>{''.join(f'<li>{_text(item)}</li>' for item in block)}</ul>"
    if isinstance(block, ShellCommand):
        return f"<pre><code>{escape(shareable(block.line))}</code></pre>"
    if isinstance(block, Illustration):
        figure = rendered(block.drawing, ".svg", progress)
        caption = f"<b>Figure {next(numbers)}.</b> {_text(figure.caption)}"
        picture = _picture(figure.content, block.drawing.title)
        return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"
    background, steps = step_player(handout.subject, progress)
    return f"""<div id="player" data-steps='{steps.replace("&", "&amp;").replace("'", "&#39;")}'>
<div class="stage">{_picture(background, "The scatter at each step")}<svg></svg></div>
<div class="controls"><button type="button">Play</button>
<input type="range" min="0" value="0" aria-label="Step"><output></output></div>
<p class="sentence" aria-live="polite"></p><p class="legend"></p>
<noscript>The steps are shown only where JavaScript is allowed.</noscript></div>"""


def _tables(sheet: Sheet) -> str:
    """A sheet too wide for the page continues in further tables, so that it can be printed."""
    columns = len(sheet.headers)
    # In a table of few columns, words wrap instead.
    runs = sheet.parts(_WIDTH) if columns > _FEW_COLUMNS else [range(1, columns)]
    parts = [_table(sheet, [0, *run]) for run in runs]
    if sheet.footnote:
        parts.append(f'<p class="footnote">{_text(sheet.footnote)}</p>')
    return "\n".join(parts)


def _table(sheet: Sheet, columns: list[int]) -> str:
    kinds = {column: "words" if column in sheet.text_columns else "number" for column in columns}
    for column in columns:
        if any(_BARS.search(as_text(row[column]).plain) for row in sheet.rows):
            kinds[column] += " bars"

    def line(row: Sequence[Cell], tag: str) -> str:
        cells = (f'<{tag} class="{kinds[at]}">{_styled(row[at])}</{tag}>' for at in columns)
        return f"<tr>{''.join(cells)}</tr>\n"

    head, body = line(sheet.headers, "th"), "".join(line(row, "td") for row in sheet.rows)
    return f'<div class="sheet"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _styled(cell: Cell) -> str:
    text, pieces = as_text(cell), []
    for piece, style, _ in text.render(_CONSOLE):
        style = _CONSOLE.get_style(text.style) + style
        color = style.color.get_truecolor().hex if style.color else style.dim and "#6c6c6c"
        rules = [f"color:{color}" if color else "", "font-weight:600" if style.bold else ""]
        inline = ";".join(filter(None, rules))
        pieces.append(f'<span style="{inline}">{_text(piece)}</span>' if inline else _text(piece))
    return "".join(pieces)
