"""The values that the exercises on blobs, moons, digits and linkages expect."""

from dataclasses import replace

import pytest
from sklearn import datasets

import engine
from engine.data.dataset import Classes, as_dataset
from engine.data.distances import between
from engine.methods.dbscan import DBSCAN
from engine.methods.hierarchical import Hierarchical


def with_classes(points, known):
    names = tuple(map(str, range(known.max() + 1)))
    return replace(as_dataset(points), classes=Classes("class", names, known))


def report_of(data, method):
    return engine.evaluate(data, engine.cluster(data, method))


def test_k_means_finds_the_blobs():
    data = with_classes(*datasets.make_blobs(200, centers=4, cluster_std=0.7, random_state=0))
    report = report_of(data, engine.KMeans(4))
    assert (report.result.sum_of_squares, report.accuracy) == pytest.approx((184.106285, 0.99))


def test_dbscan_finds_the_moons_and_k_means_does_not():
    data = with_classes(*datasets.make_moons(200, noise=0.05, random_state=0))
    assert report_of(data, engine.KMeans(2)).accuracy == pytest.approx(0.75, abs=0.02)
    assert report_of(data, DBSCAN(0.3)).accuracy == 1


def test_k_means_reads_four_digits_in_five():
    report = report_of(engine.load("digits"), engine.KMeans(10))
    assert report.result.sum_of_squares == pytest.approx(1_165_127, rel=1e-3)
    assert 0.788 <= report.accuracy <= 0.797


@pytest.mark.parametrize(
    "linkage, right", [("ward", 134), ("average", 136), ("complete", 126), ("single", 102)]
)
def test_the_linkages_on_iris(linkage, right):
    assert report_of(engine.load("iris"), Hierarchical(3, linkage)).accuracy == right / 150


def test_binding_sites_cluster_alike_by_hamming_and_by_its_matrix():
    data = engine.load("sites")
    matrix = between(data, "hamming", range(len(data)), range(len(data)))
    direct = report_of(data, Hierarchical(2, "average", "hamming"))
    indirect = report_of(matrix, Hierarchical(2, "average", "precomputed"))
    assert direct.accuracy > 0.95
    assert direct.result.labels.tolist() == indirect.result.labels.tolist()
    assert direct.silhouette == pytest.approx(indirect.silhouette)
