"""Learn a 16-QAM constellation from complex samples, and draw its basins and one particle's path."""

import matplotlib.pyplot as plt
import numpy as np

import memfoam

rng = np.random.default_rng(0)
iq = (rng.choice([-3, -1, 1, 3], (20_000, 2)) + rng.normal(0, 0.25, (20_000, 2))) @ [1, 1j] * np.exp(0.2j)

learner = memfoam.Learner().fit(iq)
landscape, path = learner.landscape(), learner.trajectory(0.3 + 0.3j)

figure, axes = plt.subplots()
axes.scatter(iq.real, iq.imag, s=1, c=learner.labels_, cmap="tab20")
axes.tricontour(
    landscape.x[:, 0], landscape.x[:, 1], landscape.density, levels=5, colors="grey", linewidths=0.5
)
axes.plot(*path.T, "k.-")
axes.set(aspect="equal", xlabel="I", ylabel="Q", title=f"{len(learner.report().categories)} categories")
figure.savefig("constellation.png", dpi=120)
print("saved constellation.png")
