"""The engine as a notebook uses it."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest

import engine
from tests.driving import command_json


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    kind = np.arange(90) % 3
    frame = pd.DataFrame(
        {
            "id": np.arange(1000, 1090),
            "<b>grams</b>": rng.normal(3000 + 900 * kind, 100).round(1),
            "metres": rng.normal(1 + (kind == 1), 0.1).round(3),
            "town": rng.choice(["Oulu", "Turku"], 90),
        }
    )
    frame.iloc[4, 1:3] = np.nan
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    return path


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv], ids=["pandas", "polars"])
def test_a_frame_gets_what_its_file_gets(file, read):
    frame, printed = read(file), command_json("run", file, "-k", 3)
    result = engine.cluster(frame, engine.KMeans(3))
    assert engine.labels(frame, result) == printed["labels"] and printed["labels"][4] is None
    assert list(engine.evaluate(frame, result).notes) == printed["notes"]
    assert engine.suggest(frame).verdict == engine.suggest(engine.load(file)).verdict


def test_a_result_is_not_applied_to_another_frame(file):
    frame = pd.read_csv(file)
    result = engine.cluster(frame, engine.KMeans(3))
    with pytest.raises(engine.DataError, match="other data"):
        engine.labels(frame[10:], result)


def test_options_of_files_are_refused_for_a_frame(file):
    with pytest.raises(engine.SettingError, match="no option delimiter"):
        engine.load(pd.read_csv(file), delimiter=";")


def test_a_sweep_and_the_network_give_what_the_commands_give():
    iris = engine.load("iris")
    rows = engine.sweep(iris, engine.KMeans(), k=range(1, 4))
    assert [{"k": row.value, **row.scores} for row in rows] == command_json(
        "sweep", "iris", "--vary", "k=1:3"
    )
    heights = engine.sweep(iris, engine.Hierarchical(3), height=[10, 40])
    assert [row.scores["clusters"] for row in heights] == [3, 1]
    trial = engine.network(iris, engine.cluster(iris, engine.KMeans(3)))
    assert trial.accuracy == pytest.approx(0.967, abs=0.001)


def test_results_show_as_tables_in_which_names_stay_text(file):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)

    data = engine.load(file)
    report = engine.evaluate(data, result := engine.cluster(data, engine.KMeans(3)))
    for each in (result, report, engine.describe(report), engine.sweep(data, result.method, k=[2])):
        tags = set()
        Tags().feed(each._repr_html_())
        assert "table" in tags and "b" not in tags
    assert "&lt;b&gt;grams" in report._repr_html_()


def test_a_frame_may_gain_columns_after_it_was_clustered_but_not_be_sorted(file):
    frame = pd.read_csv(file)
    result = engine.cluster(frame, engine.KMeans(3))
    sentences = engine.describe(frame, result).sentences
    frame["shift"] = ["day", "night"] * 45
    assert "shift" in [each.column for each in engine.describe(frame, result).contrasts]
    frame["ratio"] = frame["metres"] ** 2
    assert engine.describe(frame, result).sentences == sentences
    with pytest.raises(engine.DataError, match="order of its rows"):
        engine.labels(frame.sort_values("metres"), result)


@pytest.mark.parametrize("method", [engine.KMedoids(3), engine.Hierarchical(3), engine.KMeans(3)])
def test_a_frame_of_categories_gets_the_distance_that_its_file_gets(tmp_path, method):
    rng = np.random.default_rng(0)
    codes = (np.arange(90)[:, None] + (rng.random((90, 4)) < 0.2)) % 3
    frame = pd.DataFrame(np.array(["red", "blue", "green"])[codes], columns=[*"abcd"])
    frame.to_csv(file := tmp_path / "colours.csv", index=False)
    printed = command_json("run", file, "--method", method.name, "-k", 3)
    result = engine.cluster(frame, method)
    assert (result.metric, engine.labels(frame, result)) == (printed["metric"], printed["labels"])
    assert engine.sweep(frame, method, k=[3])[0].scores["silhouette"] == printed["silhouette"]


def test_loaded_categories_get_their_own_distance_as_a_frame_does():
    frame = pd.DataFrame({"a": [*"xxxyyyzzz"], "b": [*"pppqqqrrr"], "c": [*"uuvvvwwwu"]})
    for data in (frame, engine.load(frame)):
        assert engine.cluster(data, engine.KMedoids(3)).method.metric == "hamming"
