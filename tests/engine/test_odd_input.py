"""What callers hand over besides a plain array, and options that do not go together."""

import numpy as np
import pytest

import engine
from engine import DataError, GroupupError, KMeans
from engine.data.arrays import finite_rows
from tests.driving import command, command_json

pytestmark = pytest.mark.filterwarnings("error")
POINTS = np.array([[0.0, 0], [0, 1], [4, 0], [4, 1]])


@pytest.mark.parametrize("form", [np.float32, np.uint8, np.asfortranarray, np.ma.array, list])
def test_any_array_of_numbers_gives_the_same_rows(form):
    assert finite_rows(form(POINTS)).tolist() == POINTS.tolist()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (np.ma.masked_equal(POINTS, 4), "row 2, column 0 .* masked"),
        (np.array(["2020-01-01", "NaT"], dtype="datetime64[D]"), "datetime"),
        (POINTS * 1j, "complex"),
        ([[10**400], [1]], "too large"),
    ],
)
def test_what_is_no_finite_number_is_refused_as_data_and_as_centres(data, reason):
    with pytest.raises(DataError, match=reason):
        engine.cluster(data, KMeans(1))
    with pytest.raises(GroupupError, match="finite numbers"):
        KMeans(len(data), init=data)


def test_the_callers_array_stays_writable():
    assert not finite_rows(POINTS).flags.writeable and POINTS.flags.writeable


def test_numpy_scalars_serve_as_settings():
    assert KMeans(np.int8(3), refine=np.False_) == KMeans(3, refine=False)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: engine.cluster(POINTS, "kmeans"), "like KMeans"),
        (lambda: engine.cluster(POINTS, KMeans), "like KMeans"),
        (lambda: engine.evaluate(POINTS, [0, 0, 1, 1]), "needs the Result"),
        (lambda: KMeans(2, refine=POINTS), "true or false"),
        (lambda: KMeans(2, metric="taxicab"), "metric must be euclidean, manhattan"),
        (lambda: engine.load("iris", metric="taxicab"), "metric must be euclidean, manhattan"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused(call, reason):
    with pytest.raises(GroupupError, match=reason):
        call()


def test_changing_a_report_leaves_its_result_alone():
    result = engine.cluster(POINTS, KMeans(2))
    engine.evaluate(POINTS, result).centers[:] = 0
    assert result.centers.tolist() == [[0, 0.5], [4, 0.5]]


def test_an_option_said_to_have_no_effect_has_none():
    answer = command_json("run", "iris", "--method", "kmeans", "--height", 3)
    assert answer["clusters"] == 3 and "--height has no effect" in answer["notes"][-1]


@pytest.mark.parametrize("option", ["--seed", "--restarts"])
def test_given_centres_leave_no_use_for_chance(option):
    outcome = command("run", "iris", "--init", "1,2,3,4;5,3,2,1", option, 5, "--json")
    assert f"{option} has no effect" in outcome.stderr


def test_a_matrix_is_said_not_to_be_scaled(tmp_path):
    (path := tmp_path / "matrix.csv").write_text("0,1,9\n1,0,8\n9,8,0\n")
    options = "--metric", "precomputed", "--height", 2, "--scale", "zscore", "--json"
    assert "--scale has no effect" in command("run", path, *options).stderr


def test_another_distance_without_a_method_is_told_what_to_type():
    outcome = command("run", "iris", "--metric", "manhattan", "-k", 3)
    assert outcome.exit_code == 2 and "--method hierarchical" in outcome.stderr


@pytest.mark.parametrize("option", ["-k", "--height"])
def test_a_cut_left_at_auto_is_chosen_as_if_not_given(option):
    assert command_json("run", "iris", "--method", "hierarchical", option, "auto")["clusters"] == 3


def test_a_datasets_values_cannot_change_under_its_remembered_trees():
    with pytest.raises(ValueError, match="read-only"):
        engine.load("iris").values[0] = 0
