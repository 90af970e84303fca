import numpy as np

from memfoam.sw_model.thesis.minima import minima

LANDSCAPE = np.array([-300, 0, -100, 0, -4, 0, -6, 0, -1.0])


def test_shallow_minima_and_edges_do_not_count():
    assert minima(LANDSCAPE, np.arange(9)).tolist() == [2, 6]
    assert minima(LANDSCAPE, np.arange(9), share=0).tolist() == [2, 4, 6]
    assert minima(np.zeros(9), np.arange(9)).tolist() == []


def test_a_ring_has_no_edges():
    assert minima(LANDSCAPE, np.arange(9), ring=True).tolist() == [0, 2]


def test_a_diagonal_valley_has_one_minimum():
    points = np.stack(np.mgrid[:9, :9], axis=-1)
    x, y = points[..., 0], points[..., 1]
    assert minima(10.0 * (x - y) ** 2 + (x + y - 6) ** 2 - 1000, points).tolist() == [[3, 3]]
