import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from benchmarks import simulated_groups as simulated
from engine import DBSCAN, Dataset, KMeans, suggest
from engine.analysis.opening_k import opening_k
from engine.analysis.verdict.mixture import unlikeness

INPUTS = Path(__file__).parents[1] / "inputs"


def rng(seed=0):
    return np.random.default_rng(seed)


def three_blobs(rows=150):
    return simulated.blobs(rng(), rows, k=3, columns=3, apart=7)


@pytest.mark.parametrize(
    ("source", "k"),
    [("iris", 2), ("wine", 3), ("penguins", 3), (INPUTS / "survey_export.csv", 3)],
)
def test_known_data_gets_its_number_of_groups(source, k):
    found = suggest(engine.load(source))
    assert (found.k, found.method) == (k, KMeans(k))
    assert f"at least {k}" in found.verdict


def test_a_questionnaire_without_groups_is_called_a_continuum():
    found = suggest(engine.load(INPUTS / "questions.txt"))
    assert (found.k, found.method, found.strength) == (1, None, "none")
    assert "no evidence of separate groups" in found.verdict
    assert "one continuum from low to high on all 5 columns" in found.verdict
    assert "convenience" in found.verdict


def test_a_continuum_names_the_columns_that_run_against_each_other():
    values = simulated.traits(rng(), 200, 2, 0.8) * (1, -1)
    verdict = suggest(Dataset(values, ("pay", "stress"))).verdict
    assert "high pay with low stress" in verdict or "high stress with low pay" in verdict


def test_independent_columns_are_not_called_a_continuum():
    assert "hardly correlated" in suggest(rng().normal(size=(200, 4))).verdict


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, rows: rng.random((rows, 2)),
        lambda rng, rows: rng.integers(1, 6, (rows, 1)),
        partial(simulated.yes_no, items=20, correlation=0.8, spread=0.3),
        partial(simulated.scores, correlation=0.9, lean=1.5),
        partial(simulated.arc, turns=1, noise=0.05),
        lambda rng, rows: rng.lognormal(0, 0.7, (rows, 2)),
    ],
    ids=["uniform", "five steps", "yes/no on one trait", "a ceiling", "one ring", "skewed"],
)
def test_what_only_resembles_groups_gets_none(make):
    assert [suggest(make(rng(seed), 300)).k for seed in range(3)] == [1, 1, 1]


def test_types_in_yes_no_items_are_still_found():
    assert suggest(simulated.yes_no_types(rng(), 600, k=3)).k == 3


def test_people_who_give_one_answer_throughout_are_named_and_not_counted():
    values = simulated.answers(rng(), 300, correlation=0.1)
    values[:15] = 5
    found = suggest(values)
    assert found.k == 1
    assert "15 rows that give one answer throughout" in found.verdict
    assert "15 rows (5 %) give the answer 5 throughout" in found.notes[0]


def test_they_are_recognised_in_scaled_data_and_beside_real_groups(tmp_path):
    values = simulated.respondent_types(rng(), 200, k=2)
    values[:12] = 1
    np.savetxt(tmp_path / "answers.txt", values)
    found = suggest(engine.load(tmp_path / "answers.txt", scale="zscore"))
    assert found.k == 2
    assert "12 rows (6 %) give the answer 1 throughout" in found.notes[0]


def test_groups_are_found_beside_columns_of_noise_and_their_columns_are_named():
    found = suggest(np.hstack([three_blobs(300), rng(1).normal(0, 10, (300, 15))]))
    assert found.k == 3
    assert found.columns and set(found.columns) <= {"x1", "x2", "x3"}
    assert "--columns" in found.notes[0]


@pytest.mark.parametrize(
    "make",
    [partial(make_moons, 200, noise=0.05), partial(make_circles, 400, noise=0.05, factor=0.5)],
    ids=["moons", "rings"],
)
def test_curved_groups_get_a_dbscan_that_finds_them(make):
    values, classes = make(random_state=0)
    found = suggest(values)
    assert found.k == 2 and isinstance(found.method, DBSCAN)
    assert adjusted_rand_score(classes, engine.cluster(values, found.method).labels) > 0.98


def test_curved_groups_beside_noise_get_both_their_columns_and_dbscan():
    found = suggest(simulated.beside_noise(rng(), 600, partial(simulated.moons, noise=0.05)))
    assert (found.k, found.columns, found.method.name) == (2, ("x1", "x2"), "dbscan")


def test_a_wide_group_beside_tight_ones_is_not_cut_in_two():
    assert [suggest(simulated.tight_and_loose(rng([n, 90]), 90, 3)).k for n in (7, 11)] == [3, 3]


def test_large_data_is_judged_on_a_stated_sample_and_the_dbscan_suits_all_of_it():
    values, classes = make_moons(20_000, noise=0.06, random_state=0)
    found = suggest(values)
    assert found.notes == ("The verdict is from a seeded sample of 2,000 of the 20,000 rows.",)
    assert adjusted_rand_score(classes, engine.cluster(values, found.method).labels) > 0.98


@pytest.mark.parametrize("side", [4, 7])
def test_more_than_ten_groups_are_counted(side):
    grid = 8.0 * np.array([(x, y) for x in range(side) for y in range(side)])
    assert suggest(rng().normal(grid.repeat(20, axis=0))).k == side**2


def test_a_small_group_on_the_shoulder_of_a_large_one_is_likely_and_said_to_overlap():
    values = rng().normal(size=(400, 3))
    values[:60, 0] += 4
    found = suggest(values)
    assert (found.k, found.strength) == (2, "likely")
    assert "overlap with no valley" in found.verdict


def test_groups_are_unlike_if_their_shapes_differ_and_not_by_chance():
    labels = np.arange(300) % 3
    alike = [unlikeness(rng(seed).normal(size=(300, 4)), labels) for seed in range(200)]
    assert (np.mean(alike), np.std(alike)) == pytest.approx((0, 1), abs=0.2)
    stretched = rng().normal(size=(300, 4))
    stretched[::3, 0] *= 2
    assert unlikeness(stretched, labels) > 5


@pytest.mark.parametrize("rows", [1, 2, 49])
def test_the_verdict_is_withheld_on_few_rows(rows):
    found = suggest(three_blobs()[:rows])
    assert (found.k, found.method) == (None, None)
    assert "too little data" in found.verdict and "at least 50" in found.verdict


def test_a_few_points_repeated_are_too_little_and_one_point_is_no_groups():
    assert "only 3 different rows" in suggest(three_blobs()[:3].repeat(40, axis=0)).verdict
    assert suggest(np.ones((80, 3))).k == 1


@pytest.mark.parametrize("kind", [{"metric": "precomputed"}, {"levels": {0: ("a", "b")}}])
def test_distances_and_categories_are_not_judged(kind):
    found = suggest(Dataset(three_blobs(), ("a", "b", "c"), **kind))
    assert found.k is None and "needs measurements" in found.verdict


@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e200, 0), (1e-200, 0)])
def test_units_and_offsets_change_nothing(factor, offset):
    assert suggest(three_blobs() * factor + offset) == suggest(three_blobs())
    moons = make_moons(200, noise=0.05, random_state=0)[0] * factor + offset
    assert engine.cluster(moons, suggest(moons).method).clusters == 2


def test_constant_and_copied_columns_change_nothing():
    values = three_blobs()
    assert suggest(np.hstack([values, values, np.ones((150, 1))])).k == 3


def test_a_data_set_is_judged_once_and_raising_from_progress_cancels():
    def cancel(task, fraction):
        raise InterruptedError

    data = engine.load("iris")
    with pytest.raises(InterruptedError):
        suggest(data, cancel)
    assert suggest(data) is suggest(data, cancel)


def test_the_opening_k_uses_a_verdict_that_is_ready_and_otherwise_does_not_wait():
    def never(task, fraction):
        raise AssertionError(task)

    data = Dataset(three_blobs(), ("a", "b", "c"))
    assert opening_k(data, never, wait=False).provisional
    suggest(data)
    opening = opening_k(data, never, wait=False)
    assert (opening.k, opening.provisional) == (3, False)


def test_clear_round_groups_need_no_scipy():
    script = (
        "import engine, sys; print(engine.suggest(engine.load('wine')).k, 'scipy' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout == "3 False\n"
