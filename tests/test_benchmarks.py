"""The benchmark's own checks can fail."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks import kmeans, suite, timing
from benchmarks.workloads import blobs, read_sets, same_groups


def test_groups_are_the_same_only_if_renumbering_makes_them_so():
    assert same_groups([0, 0, 1, 2], [5, 5, 0, 1])
    assert not same_groups([0, 0, 1, 2], [0, 0, 1, 1])
    assert not same_groups([0, 0, 1, 1], [0, 1, 0, 1])


def test_two_centres_in_one_group_leave_another_unfound():
    true = np.array([[0.0], [10], [20]])
    assert kmeans.finds_every_group(true[::-1] + 1, true)
    assert not kmeans.finds_every_group(np.array([[-1.0], [1], [16]]), true)


def test_a_missed_target_and_unequal_results_are_faults():
    race = timing.Race("Work")
    race.enter("small", 1)
    race.add("slow peer", 3, True, target=2)
    assert race.faults == []
    race.add("quick peer", 1.5, True, target=2)
    race.add("other peer", 3, False)
    assert len(race.faults) == 2
    assert "| small | 1 s | slow peer | 3 s | 3.0× | 2× | yes |" in race.markdown()


def test_a_folder_of_sets_is_measured_without_any_peer(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no file named"):
        read_sets(tmp_path)
    data = blobs(60, 2, 3, 0.1)
    np.savetxt(tmp_path / "three.data.gz", data.points)
    np.savetxt(tmp_path / "three.labels0.gz", data.classes + 1, fmt="%d")
    monkeypatch.setattr(kmeans, "peer", lambda module: None)
    table = kmeans.quality(read_sets(tmp_path))
    assert "| three | 60 × 2 | 3 | 20 of 20 | 0.000 % |" in table.markdown()


def test_the_suite_scores_without_the_noise_and_counts_unplaced_rows_as_clusters():
    expected = adjusted_rand_score([1, 1, 2, 2, 2], [0, 0, 1, 7, 8])
    found = suite.score([0, 0, 1, -1, None, 1], np.array([1, 1, 2, 2, 2, 0]))
    assert found == pytest.approx(expected)


def test_a_folder_of_tables_is_scored_beside_a_peer(tmp_path):
    data = blobs(90, 2, 3, 0.3)
    for name, points in (("round_three", data.points), ("one_cloud", blobs(90, 2, 1).points)):
        np.savetxt(tmp_path / f"{name}.csv", points, delimiter=",", header="a,b", comments="")
    np.savetxt(tmp_path / "round_three.labels", data.classes + 1, fmt="%d")
    in_turn = {("k", "in turn"): lambda values, k: np.arange(len(values)) % k}
    agreements, verdicts = suite.measure(tmp_path, in_turn)
    assert [round(float(row[2]), 1) for row in agreements.rows] == [1, 1, 0]
    assert verdicts.rows == [("1 one", "0", "0", "0", "1"), ("1 round", "1", "0", "0", "0")]
