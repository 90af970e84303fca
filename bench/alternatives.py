"""Other ways to label a stream as it runs, on the same samples."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from river import cluster
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import adjusted_rand_score

from memfoam import Learner

from .workload import LEVELS, NOISE, best_of, levels, rate

Samples, Labels = NDArray[np.float64], NDArray[Any]
REFRESH, BINS = 1024, 256


def with_memfoam(samples: Samples) -> Labels:
    return Learner(refresh=REFRESH).learn(samples).label


def with_a_histogram(samples: Samples) -> Labels:
    """Each epoch: bin, look up, count, smooth, find the valleys. Ids follow position, so they can swap."""
    low, high = LEVELS[0] - 6 * NOISE, LEVELS[-1] + 6 * NOISE
    counts, table, labels = np.zeros(BINS), np.zeros(BINS, np.int8), np.empty(len(samples), np.int8)
    for start in range(0, len(samples), REFRESH):
        bins = (
            ((samples[start : start + REFRESH] - low) * (BINS / (high - low)))
            .astype(np.intp)
            .clip(0, BINS - 1)
        )
        labels[start : start + REFRESH] = table[bins]
        counts += np.bincount(bins, minlength=BINS)
        smooth = gaussian_filter1d(counts, 4)
        valleys, _ = find_peaks(-smooth, prominence=1e-3 * smooth.max())
        table = np.searchsorted(valleys, np.arange(BINS)).astype(np.int8)
    return labels


def with_minibatches(samples: Samples) -> Labels:
    model, labels = MiniBatchKMeans(len(LEVELS), random_state=0), np.empty(len(samples), np.int8)
    for start in range(0, len(samples), REFRESH):
        batch = samples[start : start + REFRESH, None]
        labels[start : start + REFRESH] = model.partial_fit(batch).predict(batch)
    return labels


def with_river(make: Callable[[], Any], samples: Samples) -> Labels:
    model, labels = make(), []
    for value in samples.tolist():
        model.learn_one({0: value})
        labels.append(model.predict_one({0: value}))
    return np.array(labels)


def table() -> Iterator[list[str]]:
    k_means = partial(cluster.KMeans, len(LEVELS), halflife=0.05, sigma=2, seed=0)
    db_stream = partial(cluster.DBSTREAM, clustering_threshold=2 * NOISE, fading_factor=1e-4)
    contenders: list[tuple[str, str, Callable[[Samples], Labels], int]] = [
        ("memfoam's model", "nothing", with_memfoam, 10**7),
        ("NumPy histogram", "range, smoothing, prominence", with_a_histogram, 10**7),
        ("scikit-learn `MiniBatchKMeans`", "the count", with_minibatches, 10**6),
        ("river `KMeans`", "the count, the scale", partial(with_river, k_means), 10**5),
        ("river `DBSTREAM`", "the radius", partial(with_river, db_stream), 2 * 10**4),
    ]
    samples, truth = levels(10**7)
    yield ["Method", "Is told", "Samples", "M samples/s", "Adjusted Rand index", "Labels in use"]
    for name, told, label, count in contenders:
        label(samples[: 2 * REFRESH])  # compiles, or warms up
        seconds, labels = best_of(5, partial(label, samples[:count]))
        settled = slice(count // 2, count)
        quality = adjusted_rand_score(truth[settled], labels[settled])
        yield [
            name,
            told,
            f"{count:,}",
            rate(count, seconds),
            f"{quality:.4f}",
            str(len(set(labels[settled]) - {-1})),
        ]
