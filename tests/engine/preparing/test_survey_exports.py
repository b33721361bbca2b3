"""Simulated exports of survey services, as whole files."""

from pathlib import Path

import numpy as np
import pytest

import engine

INPUTS = Path(__file__).parents[2] / "inputs"


@pytest.mark.parametrize(("name", "stem"), [("qualtrics_legacy", "Q"), ("limesurvey_german", "K")])
def test_only_the_answers_are_clustered_on(name, stem):
    assert engine.load(INPUTS / f"{name}.csv").columns == (f"{stem}1", f"{stem}2", f"{stem}3")


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("every_time", "never 1, rarely 2, occasionally 3, sometimes 4, frequently 5, usually 6"),
        ("seven_steps", "somewhat satisfied 5, very satisfied 6, extremely satisfied 7"),
    ],
)
def test_seven_steps_are_read_in_order(name, steps):
    data = engine.load(INPUTS / f"{name}.csv")
    assert np.unique(data.values).tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert steps in " ".join(data.notes)
