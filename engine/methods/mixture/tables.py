"""What a mixture shows beside its clusters."""

from collections.abc import Mapping, Sequence

from engine.data.dataset import Dataset
from engine.methods.base import ResultTable
from engine.methods.mixture.em import MixtureFit
from engine.methods.mixture.levels import Levels
from engine.methods.mixture.model import MixtureModel
from engine.wording import percent


def shapes_table(fits: Sequence[MixtureFit]) -> ResultTable:
    """The first fit is the one chosen."""

    def remark(run: MixtureFit) -> str:
        if run is fits[0]:
            return "chosen"
        if run.bic >= fits[0].bic:
            return ""
        return "leaves a cluster empty" if run.flaws[0] else "sits on a repeated value"

    rows = [
        (
            run.model.shape,
            f"{run.bic:,.1f}",
            f"{run.log_likelihood:,.1f}",
            f"{run.model.parameters:,}",
            remark(run),
        )
        for run in sorted(fits, key=lambda run: run.bic)
    ]
    return ResultTable(
        "Shapes", ("shape", "BIC", "log-likelihood", "parameters", "note"), rows, (0, 4)
    )


def shares_table(data: Dataset, levels: Mapping[int, Levels], model: MixtureModel) -> ResultTable:
    names = [(data.columns[column], name) for column, own in levels.items() for name in own.names]
    rows = [
        (*level, *(percent(share, 0) for share in shares))
        for level, shares in zip(names, model.shares.T.tolist(), strict=True)
    ]
    clusters = (f"cluster {cluster}" for cluster in range(len(model.weights)))
    return ResultTable("Shares", ("column", "level", *clusters), rows, (0, 1))
