"""The least seconds that SciPy takes to predict 10,000 points in three dimensions from 500 Gaussian centres."""

import timeit

import numpy as np
from scipy.interpolate import RBFInterpolator

random = np.random.default_rng(0)
centres, targets, points = (random.uniform(-1, 1, shape) for shape in [(500, 3), (500, 1), (10_000, 3)])
surface = RBFInterpolator(centres, targets, kernel="gaussian", epsilon=np.sqrt(np.log(2)) / 0.3)
print(min(timeit.repeat(lambda: surface(points), number=1, repeat=20)))
