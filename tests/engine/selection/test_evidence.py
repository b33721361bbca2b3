import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import make_moons
from sklearn.metrics import silhouette_score

import engine
from benchmarks import calibration
from benchmarks import simulated_groups as simulated
from engine import Auto
from engine.analysis.stability import stability
from engine.data.dataset import as_dataset
from engine.selection.dips import measure_dip
from engine.selection.evidence import find_elbow, gather_evidence
from engine.selection.sample import sample_for
from engine.selection.thresholds import BANDWIDTH, CLEAR_Z, LIKELY_Z


def evidence_for(data):
    return gather_evidence(data, engine.suggest(data))


def test_the_curves_of_iris_have_the_known_values():
    data = engine.load("iris")
    evidence = evidence_for(data)
    best = [681.3706, 152.347952, 78.851441, 57.228473, 46.446182, 39.039987]
    assert evidence.sums_of_squares[:6] == pytest.approx(best)
    labels = evidence.by_k[2].report.result.labels
    assert evidence.silhouettes[2] == pytest.approx(silhouette_score(data.values, labels))
    assert evidence.featured.k == 3


@pytest.mark.parametrize("apart", [0, 2.5, 3, 3.5, 4, 5, 7])
def test_the_sentence_the_evidence_and_the_run_agree(apart):
    rng = np.random.default_rng(1)
    values = simulated.blobs(rng, 300, 3, 4, apart) if apart else rng.normal(size=(300, 4))
    data = engine.Dataset(values, tuple("abcd"))
    found, evidence, ran = engine.suggest(data), evidence_for(data), engine.cluster(data, Auto())
    assert (ran.labels == evidence.featured.report.result.labels).all()
    zs = [dip.z for dip in evidence.featured.dips]
    assert found.strength != "clear" or min(zs) > CLEAR_Z
    assert found.strength != "likely" or max(zs) > LIKELY_Z


def test_real_groups_have_a_dip_and_an_elbow_and_are_stable():
    evidence = evidence_for(simulated.blobs(np.random.default_rng(0), 150, 3, 4, 8))
    assert evidence.elbow == 3
    assert evidence.by_k[2].dips[0].depth == "deep" and evidence.by_k[3].dips[0].z < LIKELY_Z
    assert stability(evidence.featured.report).min() > 0.98


def test_one_round_cloud_has_neither_and_its_halves_are_not_stable():
    evidence = evidence_for(np.random.default_rng(0).normal(size=(200, 6)))
    assert (evidence.elbow, evidence.suggested) == (None, None)
    assert evidence.featured.dips[0].z < LIKELY_Z
    assert stability(evidence.featured.report).max() < 0.85


@pytest.mark.parametrize(
    ("sums", "elbow"),
    [
        (100 / np.arange(1, 11), None),
        (100 / np.arange(1, 11) ** 2, None),
        (np.linspace(100, 10, 10), None),
        (100 * 0.7 ** np.arange(10), None),
        ([100, 60, 30, 5, 4.5, 4.1, 3.8, 3.5], 4),
        ([544, 80, 56, 44, 34, 27, 24, 21, 19, 17], 2),
        ([9, 1, 0], None),
    ],
)
def test_an_elbow_is_claimed_only_where_the_curve_has_one(sums, elbow):
    assert find_elbow(np.array(sums, dtype=float), np.arange(1.0, len(sums) + 1)) == elbow


def test_the_offered_method_comes_first_with_its_own_gap():
    evidence = evidence_for(make_moons(200, noise=0.05, random_state=0)[0])
    assert evidence.splits[0] is evidence.featured is evidence.suggested
    assert evidence.featured not in evidence.by_k
    assert evidence.featured.dips[0].floor < 0.1
    assert stability(evidence.featured.report).min() > 0.85


def test_k_stops_at_the_number_of_distinct_rows():
    evidence = evidence_for([1, 1, 1, 5, 5])
    assert evidence.sums_of_squares == pytest.approx([19.2, 0])
    assert stability(evidence.featured.report) == pytest.approx([1, 1])


def test_large_data_is_sampled_and_says_so():
    evidence = evidence_for(simulated.blobs(np.random.default_rng(0), 10_001, 2, 10, 9))
    assert evidence.notes == (
        "The scores by k are from a seeded sample of 2,000 of the 10,001 rows.",
    )


def test_the_calibration_counts_an_outside_battery(tmp_path, monkeypatch, capsys):
    (tmp_path / "outside.py").write_text(
        "import numpy as np\n"
        "def battery(seed):\n"
        "    cloud = np.random.default_rng(seed).normal(size=(100, 2))\n"
        "    yield 'a', 'cloud', cloud, 1\n"
        "    yield 'b', 'pair', np.vstack([cloud, cloud + 9]), 2\n"
        "    yield 'c', 'pair', np.vstack([cloud, cloud + 9]), 3\n"
    )
    monkeypatch.setattr("sys.argv", ["", "--seeds", "1", "--battery", str(tmp_path / "outside.py")])
    calibration.main()
    printed = capsys.readouterr().out
    assert "| cloud | no | 1 | 0.0 | 0.0 |" in printed
    assert "| pair | yes | 2 | 100.0 | 100.0 | 50.0 | 0.0 |" in printed


@pytest.mark.parametrize(("apart", "depth"), [(2, "none"), (3.3, "shallow"), (5, "deep")])
def test_a_dip_has_the_floor_of_two_normal_densities_under_the_same_kernel(apart, depth):
    own = norm.ppf(np.linspace(0, 1, 2002)[1:-1]) / apart
    dip = measure_dip((0, 1), np.concatenate([own, own + 1]), np.repeat([0, 1], 2000))
    # Epanechnikov's kernel has a fifth of its half-width squared as its variance.
    spread, places = np.hypot(1 / apart, BANDWIDTH / 5**0.5), np.linspace(0, 0.5, 99)
    density = norm.pdf(places, 0, spread) + norm.pdf(places, 1, spread)
    assert (dip.floor, dip.depth) == (pytest.approx(density[-1] / density.max(), abs=0.02), depth)


def test_two_peaks_of_few_rows_are_a_dip_that_may_be_chance():
    dip = measure_dip((0, 1), np.array([0, 0.1, 0.5, 0.9, 1]), np.arange(5) // 3)
    assert dip.floor < 0.5 and dip.depth == "uncertain"


def test_on_large_data_the_figure_has_the_cluster_numbers_of_the_run():
    data = as_dataset(simulated.blobs(np.random.default_rng(0), 2500, 4, 10, 6))
    featured, sample = evidence_for(data).featured, sample_for(data)
    labels = engine.cluster(data, Auto()).labels[sample.judged_rows][sample.rows]
    for dip in featured.dips:
        assert abs(np.isin(labels, dip.pair).sum() - len(dip.labels)) < 10
        assert labels[np.isin(labels, dip.pair)][:9].tolist() == dip.labels[:9].tolist()


def test_a_chance_dip_in_one_cloud_is_not_called_deep_beside_the_verdict():
    found = (engine.suggest(np.random.default_rng(seed).random((40, 2))) for seed in range(20))
    dips = [each.dips[0] for each in found if each.k == 1 and each.dips[0].z > 1.5]
    assert dips and {dip.depth for dip in dips} == {"uncertain"}
