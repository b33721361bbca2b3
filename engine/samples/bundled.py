"""The samples that come with groupup."""

from pathlib import Path

from engine.samples.generators import Blobs
from engine.samples.sample import Sample

# A wheel carries the files beside this module; a checkout has them at its top.
_PACKAGED = Path(__file__).parent / "data"
_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "data"

BUNDLED = (
    Sample(
        "blobs",
        "Simulated round groups; choose their number and spread",
        generator=Blobs,
        opening={"truth": "class", "scale": "none"},
        title="blobs (simulated)",
    ),
    Sample(
        "iris",
        "150 flowers of three species, four measurements each",
        _FOLDER / "iris.csv",
        opening={"truth": "species"},
    ),
    Sample(
        "penguins",
        "344 penguins of three species; grams beside millimetres",
        _FOLDER / "penguins.csv",
        opening={"truth": "species"},
    ),
    Sample(
        "wine",
        "178 wines of three cultivars; scaling decides the result",
        _FOLDER / "wine.csv",
        opening={"truth": "cultivar"},
    ),
    Sample(
        "digits",
        "1,797 handwritten digits as pictures of 8 by 8 pixels",
        _FOLDER / "digits.csv",
        opening={"truth": "digit"},
    ),
)
