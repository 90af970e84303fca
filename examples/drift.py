"""Follow two levels that drift out of the first window, while a third comes and goes."""

from collections.abc import Iterator

import numpy as np

import memfoam


def instrument() -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    for second in range(200):
        levels = [0, 1, 2] if 60 <= second < 120 else [0, 1]
        yield rng.choice(levels, 500) + 0.02 * second + rng.normal(0, 0.1, 500)


learner = memfoam.Learner(memory=1000)
events = [event for _, result in learner.follow(instrument()) for event in result.events]

for event in events:
    print(f"sample {event.sample:6}: category {event.id} {'is born' if event.born else 'dies'}")
for category in learner.report().categories:
    print(f"category {category.id} is now at {category.center[0]:.2f}")
