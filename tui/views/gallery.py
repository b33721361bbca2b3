"""Plots of data whose rows are pictures or sequences: the models, then their two renderers."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from rich.text import Text

from engine import Dataset, Method
from engine.analysis.profiles import alphabet, consensus, letter_shares
from engine.data.arrays import Floats
from tui.views.figures.paper import INK, WIDTH, Paper, legible
from tui.views.scene import ROWS_MEASURED, Frame, Plot
from tui.views.terminal.picture import Picture, Renderer, shade, shorten

MOST_PICTURES = 40
_SMALLEST_SIDE, _LARGEST_SIDE = 8, 32
_MARGIN, _CELL = 5, 4
_GREYS = ["#" + f"{level:02x}" * 3 for level in range(0x1C, 0xEF, 30)]
_MOST_SEQUENCES, _MOST_NUMBERED_POSITIONS = 8, 24


class Tile(NamedTuple):
    """A cluster's part of a gallery."""

    label: int
    remark: str
    """The known class, or the consensus sequence."""
    levels: Floats
    """(height, width) from 0 to 1: pixels, or each letter's share at each position."""


class Gallery(Plot, ABC):
    class_word: ClassVar[str]
    """What a picture's remark is."""
    needs_width = True

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return data.image_shape is not None

    def __post_init__(self) -> None:
        data = self.scene.data
        pixels = data.scaling.undo(data.values[self.scene.sample[:ROWS_MEASURED]])
        self._darkest, self._range = pixels.min(), np.ptp(pixels) or 1.0

    def _tile(self, label: int, code: int, point: Floats) -> Tile:
        data = self.scene.data
        assert data.image_shape
        levels = (data.scaling.undo(point) - self._darkest) / self._range
        remark = data.classes.names[code] if data.classes and code >= 0 else ""
        return Tile(label, remark, levels.reshape(data.image_shape))

    def wanted(self, frame: Frame) -> int:
        """How many pictures it would show, given the room."""
        return MOST_PICTURES

    @abstractmethod
    def tiles(self, frame: Frame, most: int) -> list[Tile]: ...

    def left_out(self, frame: Frame, most: int) -> str:
        return ""


class CenterGallery(Gallery):
    name, option, class_word = "Centres as pictures", "centres", "commonest class"

    def _centers(self, frame: Frame) -> Floats:
        final = frame.result.centers if frame.result else self.scene.data.values[:0]
        return final if frame.step.centers is None else frame.step.centers

    def wanted(self, frame: Frame) -> int:
        return len(self._centers(frame))

    def tiles(self, frame: Frame, most: int) -> list[Tile]:
        centers = self._centers(frame)
        labels, _ = frame.largest(most, len(centers))
        codes = self.scene.commonest_classes(frame, len(centers))
        return [self._tile(label, codes[label], centers[label]) for label in labels]

    def left_out(self, frame: Frame, most: int) -> str:
        return f"the {most} largest of {self.wanted(frame):,}" if most < self.wanted(frame) else ""


class ExampleGallery(Gallery):
    name, option, class_word = "Example rows", "examples", "known class"

    def tiles(self, frame: Frame, most: int) -> list[Tile]:
        data, rows = self.scene.data, self.scene.sample[:most]
        codes = data.classes.codes[rows] if data.classes else np.full(len(rows), -1)
        return [
            self._tile(int(frame.labels[row]), code, data.values[row])
            for code, row in sorted(zip(codes.tolist(), rows.tolist(), strict=True))
        ]


class ConsensusPlot(Plot):
    """Each cluster's consensus sequence, over its letters' shares at each position."""

    name, option = "Consensus", "consensus"
    needs_width = True

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return alphabet(data) is not None

    def tiles(self, frame: Frame, most: int) -> list[Tile]:
        """The largest clusters, each with its consensus as the remark."""
        data, (labels, sizes) = self.scene.data, frame.largest(most)
        shares = letter_shares(data, frame.labels, len(sizes))
        shown = [label for label in labels if sizes[label]]
        return [Tile(each, consensus(shares[each], data.levels[0]), shares[each]) for each in shown]


class GalleryRenderer(Renderer[Gallery]):
    def _grid(self, frame: Frame) -> tuple[int, int, int, int]:
        """The largest width and height at which all fit; and how many go across, and in all."""
        assert self.plot.scene.data.image_shape
        tall, wide = self.plot.scene.data.image_shape
        multiples = range(max(1, _LARGEST_SIDE // wide) * wide, wide - 1, -wide)
        for width in (*multiples, *range(wide - 1, _SMALLEST_SIDE - 1, -1)):
            height = max(1, round(width * tall / wide / 2))
            across, down = (self.width + 1) // (width + 1), self.height // (height + 1)
            if across * down >= self.plot.wanted(frame):
                break
        return width, height, across, across * down

    def caption(self, frame: Frame) -> Text:
        most = self._grid(frame)[3]
        has_classes = any(tile.remark for tile in self.plot.tiles(frame, most))
        classes = f"cluster ({self.plot.class_word})" if has_classes else ""
        return Text(" · ".join(filter(None, (self.plot.left_out(frame, most), classes))))

    def draw(self, frame: Frame) -> Picture:
        picture, palette = Picture.blank(self.width, self.height), self.palette
        greys = _GREYS if palette.dark else _GREYS[::-1]
        width, height, across, most = self._grid(frame)
        for index, (label, remark, image) in enumerate(self.plot.tiles(frame, most)):
            row, column = index // across * (height + 1), index % across * (width + 1)
            lines = np.arange(2 * height) * image.shape[0] // (2 * height)
            pixels = image[np.ix_(lines, np.arange(width) * image.shape[1] // width)]
            shade(picture.part(row + 1, column, width, height), pixels, palette, greys)
            name = f"{palette.marker(label)} {label}" if label >= -1 else ""
            picture.write(row, column, name, palette.color(label))
            remark = remark and f"({shorten(remark, max(width - len(name) - 3, 1))})"
            picture.write(row, column + len(name) + 1, remark, palette.muted)
        return picture


class ConsensusRenderer(Renderer[ConsensusPlot]):
    def caption(self, frame: Frame) -> Text:
        return Text("% of each letter at each position")

    def draw(self, frame: Frame) -> Picture:
        picture, data = Picture.blank(self.width, self.height), self.plot.scene.data
        block = len(data.levels[0]) + 1 + (self.height > 15)
        cell = _CELL if _MARGIN + _CELL * len(data.columns) <= self.width else 1
        tiles = self.plot.tiles(frame, max(1, self.height // block))
        for place, (label, sequence, shares) in enumerate(tiles):
            top, color = place * block, self.palette.color(label)
            picture.write(top, 0, self.palette.tag(label).plain, color)
            heading = "".join(letter.rjust(cell) for letter in sequence)
            picture.write(top, _MARGIN, heading, f"bold {color}")
            for code, letter in enumerate(data.levels[0]):
                picture.write(top + 1 + code, 2, letter, self.palette.muted)
                for position, share in enumerate(shares[code, : self.width].tolist()):
                    text = f"{100 * share:{cell}.0f}" if cell > 1 else " ▁▂▃▄▅▆▇█"[round(8 * share)]
                    style = color if share >= 0.5 else self.palette.muted
                    picture.write(top + 1 + code, _MARGIN + cell * position, text, style)
        return picture


def draw_gallery(plot: Gallery, frame: Frame, paper: Paper) -> str:
    assert plot.scene.data.image_shape
    tiles, (tall, wide) = plot.tiles(frame, MOST_PICTURES), plot.scene.data.image_shape
    across = max(1, min(len(tiles), 5 if len(tiles) <= 15 else 8))
    down, side = max(1, -(-len(tiles) // across)), WIDTH / max(across, 5)
    paper.figure.set_size_inches(max(side * across, 2), down * (side * min(tall / wide, 2) + 0.3))
    size, (_, sizes) = 8 if across <= 5 else 6.5, frame.largest(0, plot.wanted(frame))
    for place, (label, remark, image) in enumerate(tiles):
        axes = paper.figure.add_subplot(down, across, place + 1, xticks=[], yticks=[])
        axes.imshow(image, "gray_r", vmin=0, vmax=1, interpolation="none")
        name = legible(paper.tag(label), round(side * 15))
        axes.set_title(name, loc="center", color=paper.palette.color(label), size=size, pad=3)
        lines = [f"n = {sizes[label]:,}"] if isinstance(plot, CenterGallery) else []
        lines += [f"{'mostly' if lines else 'class'} {legible(remark, 10)}"] if remark else []
        axes.set_xlabel(", ".join(lines), size=size, labelpad=2)
        axes.spines[:].set(visible=True, color="#cccccc")
    paper.footnote(plot.left_out(frame, MOST_PICTURES).capitalize())
    return f"{plot.name}, each under its cluster. Darker is more."


def draw_consensus(plot: ConsensusPlot, frame: Frame, paper: Paper) -> str:
    letters, positions = plot.scene.data.levels[0], len(plot.scene.data.columns)
    tiles, (_, sizes) = plot.tiles(frame, _MOST_SEQUENCES), frame.largest(0)
    paper.figure.set_figheight(0.6 + max(len(tiles), 1) * (0.5 + 0.2 * len(letters)))
    panes = paper.figure.subplots(max(len(tiles), 1), squeeze=False, sharex=True)[:, 0]
    extent = (0.5, positions + 0.5, len(letters) - 0.5, -0.5)
    for axes, (label, sequence, shares) in zip(panes, tiles, strict=False):
        image = axes.imshow(100 * shares, "Blues", vmin=0, vmax=100, aspect="auto", extent=extent)
        image.set_interpolation("none")
        title = f"{paper.tag(label)} (n = {sizes[label]:,}): {legible(sequence, 30)}"
        axes.set_title(title, color=paper.palette.color(label))
        axes.set_yticks(range(len(letters)), map(legible, letters))
        if positions <= _MOST_NUMBERED_POSITIONS:
            for (code, position), share in np.ndenumerate(shares):
                text, color = f"{100 * share:.0f}", "white" if share > 0.55 else INK
                axes.text(position + 1, code, text, ha="center", va="center", size=7, color=color)
    panes[-1].set_xlabel("position")
    panes[-1].locator_params("x", integer=True)
    if tiles:
        paper.figure.colorbar(image, ax=panes, label="share of the cluster (%)", aspect=30)
    if len(sizes) > _MOST_SEQUENCES:
        paper.footnote(f"The {_MOST_SEQUENCES} largest of {len(sizes):,} clusters.")
    return "How often each letter stands at each position. The commonest make the consensus."
