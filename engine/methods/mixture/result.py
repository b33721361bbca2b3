"""What a mixture found, how it assigns new rows, and its steps, tables and notes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.arrays import Flags, Floats, sample_rows
from engine.data.dataset import Dataset
from engine.methods.any_distance import summary_fields
from engine.methods.base import (
    UNASSIGNED,
    Method,
    ModelFit,
    Result,
    ResultTable,
    Step,
    numbers_by_first_row,
)
from engine.methods.charts import ResponseProbabilities, Responses
from engine.methods.mixture.em import MixtureFit
from engine.methods.mixture.expectation import posteriors
from engine.methods.mixture.model import CORRELATED, SHAPES, MixtureModel
from engine.methods.mixture.observations import Observations, without_imputed
from engine.methods.mixture.search import MAX_ITER, ShapeFit
from engine.methods.overlays import Ellipses, Overlay, Rows, Segments
from engine.methods.rules import FAR, USUAL_SHARE, Assigned, Reason, Rule
from engine.progress import Progress
from engine.wording import count, number, percent

# A row whose highest posterior probability is below this is marked as uncertain.
_UNCERTAIN = 0.8
# Showing an iteration takes a pass over the rows, so large data shows fewer iterations.
_SHOWN_ROWS = 1_000_000
# With more columns, a covariance matrix for each cluster at each step would take too much memory.
_MOST_DRAWN_COLUMNS = 200
_ROWS_MEASURED = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureResult(Result):
    model: MixtureModel
    memberships: Floats
    """(n, k) posterior probabilities."""

    def rule(self, data: Dataset) -> Rule:
        some = without_imputed(data.values, data.imputed)[sample_rows(len(data), _ROWS_MEASURED)]
        distances = _mahalanobis(Observations.like(self.model, some), self.model)
        usual = float(np.quantile(distances, USUAL_SHARE, method="higher"))
        return Likeliest(self.model, FAR * usual)

    def explain(self, data: Dataset, row: int) -> Reason:
        chances = self.memberships[row]
        ranked = np.argsort(-chances, kind="stable")[:2]
        own, *others = ranked.tolist()
        sentence = f"Cluster {own} has the highest posterior probability: {percent(chances[own])}."
        for other in others:
            sentence += f" Cluster {other} comes second, with {percent(chances[other])}."
        if data.imputed is not None and (missing := int(data.imputed[row].sum())):
            sentence += f" Its {count(missing, 'missing value')} played no part."
        starts = data.values[[row] * len(ranked)]
        lines = Segments("to the means", starts, self.centers[ranked], labels=ranked)
        return Reason(sentence, others[0] if others else None, (lines,))


@dataclass(frozen=True, eq=False)
class Likeliest(Rule):
    kind = "likeliest"

    model: MixtureModel
    reach: float
    """A row at a greater Mahalanobis distance from every mean is far from all clusters."""

    @property
    def sentence(self) -> str:
        return "Each row joins its most probable cluster, given the values that it has."

    def place(self, values: Floats, imputed: Flags | None, progress: Progress) -> Assigned:
        rows = Observations.like(self.model, without_imputed(values, imputed))
        rows = replace(rows, tick=lambda: progress("assigning", 0))
        # A row too far out to be squared gets NaN, and so counts as far.
        with np.errstate(over="ignore", invalid="ignore"):
            chances = posteriors(rows, self.model)[1]
            return Assigned(chances.argmax(axis=1), ~(_mahalanobis(rows, self.model) <= self.reach))


def _mahalanobis(data: Observations, model: MixtureModel) -> Floats:
    """(n,) distances to the nearest mean, by the numbers that each row has."""
    squares, is_matrix = np.empty(len(data)), model.shape in CORRELATED
    precisions = np.asarray(
        np.linalg.inv(model.covariances) if is_matrix else 1 / model.covariances
    )
    for rows, terms, patterns in data.blocks(model.shape):
        offsets = terms[data.number_terms] - model.means[:, :, None]
        if patterns:
            linear = (precisions @ model.means[:, :, None])[:, :, 0]
            offsets[:, :, patterns.rows] += patterns.conditionals(precisions, linear).means
        elif data.missing is not None:
            offsets[:, data.missing[:, rows]] = 0
        weighted = precisions @ offsets if is_matrix else precisions[:, :, None] * offsets
        squares[rows] = (weighted * offsets).sum(axis=1).min(axis=0)
    return np.sqrt(np.maximum(squares, 0))


def mixture_steps(
    method: Method, data: Dataset, values: Floats, fits: Sequence[ShapeFit], narrated: bool
) -> Iterator[Step]:
    """`values` have NaN where missing. The first of `fits` is the result."""
    best, wanted = fits[0].best, len(fits[0].best.model.weights)
    while best.flaws[0]:
        kept = best.model.take(np.unique(best.labels))
        fits[0].runs = [best := MixtureFit(best.data, kept).converge(1e-6, MAX_ITER)]
    model = best.model.in_column_order()
    rows = replace(Observations.like(model, values), tick=best.data.tick)
    memberships, k = posteriors(rows, model)[1], len(model.weights)
    order = np.argsort(numbers_by_first_row(memberships.argmax(axis=1), k))
    model = model.take(order)
    best.log_likelihood, memberships = posteriors(rows, model)
    labels, certainty = memberships.argmax(axis=1), memberships.max(axis=1)
    if narrated:
        earlier = [*best.history.items()][:-1][: max(_SHOWN_ROWS // len(data), 1)]
        history = {past: each.in_column_order().take(order) for past, each in earlier}
        yield from _replay(data, rows, history | {best.iterations: model})

    fields = summary_fields(data, data.metric, labels, k)
    fields["centers"] = _centers(data, model)
    fit, *others = (_model_fit(each, method, wanted, best) for each in fits)
    tables = [_shapes_table([fit, *others])] if others else []
    charts = (_probabilities(data, model),) if len(model.categorical) else ()
    result = MixtureResult(
        fit.method,
        **fields,
        converged=best.iterations < MAX_ITER,
        notes=tuple(_notes(data, fit, best)),
        scores={name: getattr(fit, name) for name in fit.method.own_scores},
        row_columns={"certainty": certainty}
        | {f"membership_{cluster}": column for cluster, column in enumerate(memberships.T)},
        tables=(*tables, *map(_probabilities_table, charts)),
        charts=charts,
        overlays=(*_ellipses(data, model), *_uncertain(certainty)),
        fits=(fit, *others),
        proportions=model.weights,
        model=model,
        memberships=memberships,
    )
    sentence = f"Done: {count(k, 'cluster')}"
    sentence += f", {SHAPES[fit.shape]} covariance" if fit.shape else ""
    sentence += f", BIC {number(fit.bic, 6)}"
    sentence += f"; {fit.replicated} of {fit.starts} starts agree." if fit.starts > 1 else "."
    yield Step.done(sentence, result, centers=result.centers, objective=best.log_likelihood)


def _model_fit(search: ShapeFit, method: Method, wanted: int, chosen: MixtureFit) -> ModelFit:
    run, model, data = search.best, search.best.model, search.best.data
    k, entropy, smallest = len(model.weights), math.nan, math.nan
    if not search.was_abandoned:
        counts = np.ones(len(data)) if data.counts is None else data.counts
        smallest = np.bincount(run.labels, counts, k).min() / data.cases
        if k > 1:  # The relative entropy of Ramaswamy et al. (1993).
            total = sum(float((counts * own) @ np.log(own)) for own in run.memberships.T)
            entropy = 1 + total / (data.cases * math.log(k))
    problems = {
        "stopped early": search.was_abandoned,
        "leaves a cluster empty": k < wanted or smallest == 0,
        "collapses onto one value": run.bic <= chosen.bic and run.collapsed,
        "not identified": not model.is_identified,
        "not converged": run.iterations >= MAX_ITER,
    }
    note = next((words for words, holds in problems.items() if holds), "")
    shape, starts = model.shape if len(model.numeric) else None, len(search.started)
    alone = method.pick(vars(method) | {"shape": shape}) if shape else method
    scores = run.log_likelihood, model.parameters, data.cases, entropy, smallest
    where = f" on a sample of {len(search.data):,} rows" if search.data.cases < data.cases else ""
    if search.data.missing is None and data.missing is not None:
        where += " with missing values imputed"
    return ModelFit(alone, wanted, shape, *scores, starts, search.replicated, where, note)


def _replay(data: Dataset, rows: Observations, history: dict[int, MixtureModel]) -> Iterator[Step]:
    labels = np.full(len(data), UNASSIGNED)
    uncertain: tuple[Overlay, ...] = ()
    for past, model in history.items():
        fit, chances = posteriors(rows, model)
        centers, ellipses = _centers(data, model), _ellipses(data, model)
        sentence = f"M step {past}: fitted each cluster to the rows, weighted by probability."
        if not past:
            sentence = f"Started with a first guess at {count(len(centers), 'cluster')}."
        kind = "fit" if past else "start"
        yield Step(kind, sentence, centers=centers, objective=fit, overlays=ellipses + uncertain)
        now, certainty = chances.argmax(axis=1), chances.max(axis=1)
        changed, labels, uncertain = np.flatnonzero(now != labels), now, _uncertain(certainty)
        sentence = f"E step: {count(int((certainty < _UNCERTAIN).sum()), 'uncertain row')}"
        sentence += f", {len(changed):,} changed cluster." if past else "."
        marks = ellipses + uncertain
        yield Step("share", sentence, changed, now[changed], centers, objective=fit, overlays=marks)


def _centers(data: Dataset, model: MixtureModel) -> Floats:
    """(k, d) the means; of a category, the most probable level."""
    centers = data.values[:1].repeat(len(model.weights), axis=0)
    centers[:, model.numeric] = (model.means + model.origin) * model.unit
    for column, shares, values in model.by_column():
        centers[:, column] = shares.argmax(axis=1) if column in data.levels else shares @ values
    return centers


def _ellipses(data: Dataset, model: MixtureModel) -> tuple[Overlay, ...]:
    """None without numeric columns, or if the variances would overflow or underflow."""
    if model.unit != 1 or not len(model.numeric):
        return ()
    k, columns, own = len(model.weights), len(data.columns), model.covariances
    spreads: Floats = np.zeros((k, columns))
    spreads[:, model.numeric] = own if own.ndim == 2 else own.diagonal(axis1=1, axis2=2)
    for column, shares, values in model.by_column():
        spreads[:, column] = (shares * (values - (shares @ values)[:, None]) ** 2).sum(axis=1)
    if model.shape in CORRELATED and columns <= _MOST_DRAWN_COLUMNS:
        spreads = spreads[:, :, None] * np.eye(columns)
        spreads[:, model.numeric[:, None], model.numeric] = own
    return (Ellipses("2 standard deviations", _centers(data, model), spreads, labels=np.arange(k)),)


def _uncertain(certainty: Floats) -> tuple[Overlay, ...]:
    rows = np.flatnonzero(certainty < _UNCERTAIN)
    return (Rows("uncertain", rows),) if len(rows) else ()


def _shapes_table(fits: Sequence[ModelFit]) -> ResultTable:
    """The first fit is the one chosen."""
    ranked = sorted([fits[0]._replace(note="chosen"), *fits[1:]], key=lambda fit: fit.bic)
    rows = [
        (f"{f.shape}", f"{f.bic:,.1f}", f"{f.log_likelihood:,.1f}", f"{f.parameters:,}", f.note)
        for f in ranked
    ]
    headers = ("shape", "BIC", "log-likelihood", "parameters", "note")
    return ResultTable("Shapes", headers, rows, (0, 4), report_title=None)


def _probabilities(data: Dataset, model: MixtureModel) -> ResponseProbabilities:
    items = []
    for column, shares, values in model.by_column():
        codes = (number(code, 6) for code in data.scaling.undo_column(values, column).tolist())
        items.append(Responses(data.columns[column], data.levels.get(column) or (*codes,), shares))
    return ResponseProbabilities(tuple(items), model.weights)


def _probabilities_table(chart: ResponseProbabilities) -> ResultTable:
    rows = [
        (item.column, level, *(percent(share, 0) for share in shares))
        for item in chart.items
        for level, shares in zip(item.levels, item.probabilities.T.tolist(), strict=True)
    ]
    headers = ("column", "level", *(f"cluster {at}" for at in range(len(chart.proportions))))
    return ResultTable("Shares", headers, rows, (0, 1), report_title="Item-response probabilities")


def _notes(data: Dataset, fit: ModelFit, best: MixtureFit) -> Iterator[str]:
    if (k := len(best.model.weights)) < fit.k:
        yield (
            f"Only {count(k, 'cluster')} of the {fit.k} remained. The others were not the "
            "most probable cluster of any row."
        )
    if fit.replicated == 1 < fit.starts:
        yield (
            f"Only 1 of {fit.starts} starts reached the best log-likelihood, so a better fit may "
            "exist. Try more with --restarts, or fewer clusters."
        )
    if not best.model.is_identified:
        yield (
            "The model has more parameters than the table of answers has degrees of freedom, so it "
            "is not identified: other classes fit equally well. Try fewer."
        )
    if data.imputed is not None:
        yield "The model was fitted to the observed values alone; imputed ones only serve plots."
    if best.collapsed:
        yield (
            "In one cluster nearly all rows have the same value. Its variance was held at a lower "
            "limit, and the BIC depends on that limit."
        )
    if best.iterations >= MAX_ITER:
        yield f"EM did not converge in {MAX_ITER:,} iterations. Try fewer clusters."
