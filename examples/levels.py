"""Find the levels of a noisy signal, a rare one included, without saying how many there are."""

import numpy as np

import memfoam

rng = np.random.default_rng(0)
volts = rng.choice([0.0, 1.0, 2.5], 50_000, p=[0.6, 0.395, 0.005]) + rng.normal(0, 0.12, 50_000)

learner = memfoam.Learner()
result = learner.learn(volts)

for category in learner.report().categories:
    print(f"category {category.id}: {category.center[0]:5.2f} V, {category.share:6.1%}")
print("the last labels:", result.label[-10:])
print("a sample at 1.8 V has label", learner.predict([1.8])[0])
