"""Time Procrustes alignment and PCA in NumPy on the complete rows of a wide landmark table.

Usage: procrustes_pca.py WIDE.csv MODES
Prints the seconds to train, the seconds to fit one sample, and the mean residual.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Shapes = NDArray[np.complex128]
Model = tuple[Shapes, NDArray[np.float64]]

ROUNDS = 5
REPEATS = 5


def train(shapes: Shapes, modes: int) -> Model:
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    mean = centred[0] / np.linalg.norm(centred[0])
    for _ in range(ROUNDS):
        aligned = centred / (centred @ mean.conj())[:, None]
        mean = aligned.mean(axis=0)
        mean /= np.linalg.norm(mean)
    offsets = (aligned - aligned.mean(axis=0)).view(np.float64)
    vectors = np.linalg.eigh(offsets.T @ offsets)[1]
    return mean, np.ascontiguousarray(vectors[:, -modes:].T)


def residual(model: Model, shape: Shapes) -> float:
    mean, components = model
    centred = shape - shape.mean()
    similarity = np.vdot(mean, centred)
    parameters = components @ (centred / similarity - mean).view(np.float64)
    fitted = (mean + (parameters @ components).view(np.complex128)) * similarity
    return float(np.linalg.norm(fitted - centred) / np.linalg.norm(centred))


def least_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    table, modes = np.genfromtxt(sys.argv[1], delimiter=",", skip_header=1)[:, 1:], int(sys.argv[2])
    shapes = np.ascontiguousarray(table[~np.isnan(table).any(axis=1)]).view(np.complex128)
    model = train(shapes, modes)

    def fit_all() -> list[float]:
        return [residual(model, shape) for shape in shapes]

    print(least_time(lambda: train(shapes, modes)), least_time(fit_all) / len(shapes), np.mean(fit_all()))


if __name__ == "__main__":
    main()
