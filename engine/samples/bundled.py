"""The samples that come with groupup."""

from pathlib import Path

from engine.samples.generators import BindingSites, Blobs, Moons, Rings
from engine.samples.populations import Commuters, Ovals
from engine.samples.questionnaires import Continuum, RespondentTypes
from engine.samples.sample import Sample
from engine.samples.shapes import Densities, Spirals, Stripes

# A wheel carries the files beside this module; a checkout has them at its top.
_PACKAGED = Path(__file__).parent / "data"
_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "data"

BUNDLED = (
    Sample(
        "blobs",
        "Simulated round groups; choose their number and spread",
        generator=Blobs,
        opening={"truth": "class", "scale": "none"},
        title="simulated blobs",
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
        opening={"truth": "digit", "image_shape": "8x8"},
    ),
    Sample(
        "moons",
        "Simulated crescents that k-means cuts wrongly; press m",
        generator=Moons,
        opening={"truth": "class"},
        title="simulated moons",
    ),
    Sample(
        "rings",
        "Simulated ring in a ring, found by DBSCAN",
        generator=Rings,
        opening={"truth": "class", "method": "dbscan"},
        title="simulated rings",
    ),
    Sample(
        "ovals",
        "Simulated long clouds that overlap, found by a mixture",
        generator=Ovals,
        opening={"truth": "class", "scale": "none", "method": "mixture"},
        title="simulated ovals",
    ),
    Sample(
        "commuters",
        "Simulated numbers and categories, grouped by medoids",
        generator=Commuters,
        opening={"truth": "class", "include": ("goes by", "lives in", "lunch")},
        title="simulated commuters",
    ),
    Sample(
        "sites",
        "Simulated DNA binding sites of two kinds, as a tree",
        generator=BindingSites,
        opening={"truth": "class", "method": "hierarchical"},
        title="simulated sites",
    ),
    Sample(
        "densities",
        "Simulated tight and wide groups: no one eps; HDBSCAN",
        generator=Densities,
        opening={"truth": "class", "scale": "none", "method": "hdbscan"},
        title="simulated densities",
    ),
    Sample(
        "stripes",
        "Simulated bands with strays, found by Genie linkage",
        generator=Stripes,
        opening={"truth": "class", "scale": "none", "method": "hierarchical", "linkage": "genie"},
        title="simulated stripes",
    ),
    Sample(
        "spirals",
        "Simulated spiral arms, parted by spectral clustering",
        generator=Spirals,
        opening={"truth": "class", "scale": "none", "method": "spectral"},
        title="simulated spirals",
    ),
    Sample(
        "staff-types",
        "Simulated questionnaire with three types of respondent",
        generator=RespondentTypes,
        opening={"truth": "class"},
        title="simulated types",
    ),
    Sample(
        "staff-continuum",
        "Simulated questionnaire with no types, only degrees",
        generator=Continuum,
        title="simulated continuum",
    ),
    Sample(
        "election",
        "A real survey: 944 US voters' politics in 1996",
        _FOLDER / "election.csv",
        opening={
            "truth": "vote",
            "columns": (
                "own conservatism",
                "Clinton's conservatism",
                "Dole's conservatism",
                "Republican leaning",
            ),
        },
    ),
)
