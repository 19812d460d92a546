"""The GP-LVM's cost and gradient written straight on BLAS and LAPACK: the best that NumPy offers."""

import numpy as np
from scipy.linalg import blas, lapack

from harness import Array


class LapackGplvm:
    """Keeps the outputs, compressed to a square factor of their Gram matrix where they are wide."""

    def __init__(self, outputs: Array) -> None:
        self.rows, self.columns = outputs.shape
        wide = self.columns > self.rows
        self.factor = np.asfortranarray(np.linalg.qr(outputs.T).R.T if wide else outputs)

    def evaluate(self, latents: Array, kernel: Array) -> tuple[float, Array, Array]:
        """The cost, its gradient in the latents, and that in the logs of (variance, length scale, noise)."""
        variance, length, noise = kernel
        scaled, ones = latents / length, np.ones((self.rows, 1))
        offset = 0.5 * (np.log(variance) - np.square(scaled).sum(axis=1, keepdims=True))
        signal = blas.dgemm(1.0, np.hstack([scaled, offset, ones]), np.hstack([scaled, ones, offset]), trans_b=True)
        np.exp(signal, out=signal)

        matrix = signal.copy(order="F")
        np.fill_diagonal(matrix, variance + noise)
        matrix, _ = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
        half_log_determinant = np.log(np.diagonal(matrix)).sum()
        matrix, _ = lapack.dpotri(matrix, lower=True, overwrite_c=True)
        solved = blas.dsymm(1.0, matrix, self.factor, lower=True)
        cost = self.columns * (half_log_determinant + 0.5 * self.rows * np.log(2 * np.pi))
        cost += 0.5 * np.vdot(solved.T, self.factor.T)

        # Twice the gradient in the kernel matrix, in the lower triangle.
        matrix = blas.dsyrk(-1.0, solved, beta=self.columns, c=matrix, lower=True, overwrite_c=True)
        noise_slope = 0.5 * noise * np.trace(matrix)
        matrix *= signal
        moments = blas.dsymm(1.0, matrix, np.hstack([ones, scaled]), lower=True)
        slopes = moments[:, 1:] - moments[:, :1] * scaled
        return cost, slopes / length, np.array([0.5 * moments[:, 0].sum(), -np.vdot(slopes, scaled), noise_slope])
