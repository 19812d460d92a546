"""`gplvm` against GPy, scikit-learn, the gprx crate and plain LAPACK."""

from functools import partial
from pathlib import Path
from typing import Any

import GPy
import numpy as np
from scipy.linalg import lapack
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from harness import HERE, Array, build, check_agreement, limits, ours, print_row, race, run_binary, timed
from lapack_gplvm import LapackGplvm

ITERATIONS = 200
REGRESSION_START = np.array([1.0, 2.0, 0.01])
"""Variance, length scale and noise. They are near the optimum, which favours the peers: ours takes no start."""


def sheet(rows: int, columns: int) -> Array:
    """Noisy sinusoids of three hidden variables, standardised."""
    generator = np.random.default_rng(0)
    hidden = generator.uniform(-1, 1, (rows, 3))
    phases = hidden @ generator.normal(scale=1.5, size=(3, columns)) + generator.uniform(0, 2 * np.pi, columns)
    values = np.sin(phases) + generator.normal(scale=0.05, size=phases.shape)
    values -= values.mean(axis=0)
    return np.asarray(values / values.std(axis=0))


def regression_data() -> tuple[Array, Array, Array, Array]:
    """1000 inputs in 8-D with centred noisy outputs, and 1000 more with their true values."""
    generator = np.random.default_rng(0)
    inputs = generator.uniform(-1, 1, (2000, 8))
    truth = np.sin(2 * inputs[:, 0]) + inputs[:, 1:3].prod(axis=1) + 0.3 * inputs[:, 3:].sum(axis=1)
    outputs = truth[:1000] + generator.normal(scale=0.1, size=1000)
    return inputs[:1000], (outputs - outputs.mean())[:, None], inputs[1000:], truth[1000:] - outputs.mean()


def principal_latents(data: Array, dimensions: int) -> Array:
    """The leading principal components of centred data, each of unit variance."""
    return np.asarray(np.linalg.svd(data, full_matrices=False).U[:, :dimensions] * np.sqrt(len(data)))


def gpy_model(data: Array, latents: Array) -> Any:
    return GPy.models.GPLVM(data, latents.shape[1], X=latents.copy(), kernel=GPy.kern.RBF(latents.shape[1]))


def least_seconds(rows: int, columns: int) -> float:
    """The matrix operations of one dense evaluation, at the peak rate."""
    return min(7 / 3 * rows**3, rows**3 + 3 * rows**2 * columns) / limits().f64_operations_per_second


def least_seconds_at(latents: Array, columns: int) -> float:
    """The same for a length scale of 1, allowing for the shortcut that a low numerical rank gives."""
    rows = len(latents)
    rank = lapack.dpstrf(np.exp(-0.5 * cdist(latents, latents, "sqeuclidean")), tol=1e-13)[2]
    if 4 * rank > rows or 9 * columns > 4 * rows:
        return least_seconds(rows, columns)
    return float(rows**2 * (rank + columns) + 3 * rows * rank**2) / limits().f64_operations_per_second


def gplvm_objective() -> None:
    kernel = np.ones(3)
    for rows, columns, target in [(100, 1225, 15), (400, 1225, 4), (1000, 1225, 2), (1000, 12, 3.5)]:
        data = sheet(rows, columns)
        for dimensions in (2, 10):
            latents = principal_latents(data, dimensions)
            model = gpy_model(data, latents)
            own, gpy, plain = race(
                partial(ours, "gp-likelihood", inputs=latents, outputs=data, kernel=kernel),
                partial(timed, partial(model._objective_grads, model.optimizer_array.copy())),
                partial(timed, partial(LapackGplvm(data).evaluate, latents, kernel)),
            )
            by_gpy = (gpy["value"][0], -model.X.gradient, -model.gradient[-3:] * kernel)
            for peer in (by_gpy, plain["value"]):
                for name, expected in zip(("cost", "input_slopes", "kernel_slopes"), peer, strict=True):
                    check_agreement(name, own[name], np.asarray(expected), 1e-6)
            task = f"GP-LVM cost and gradient, {rows} x {columns}, {dimensions}-D"
            least = least_seconds_at(latents, columns)
            print_row(task, own["seconds"], "GPy", gpy["seconds"], target, least)
            print_row(task, own["seconds"], "NumPy", plain["seconds"], 1, least)


def gplvm_training() -> None:
    """Ours is a whole fit, its start included, with the first of 10, 15, 22... iterations that is enough."""
    for rows in (100, 400, 1000):
        data = sheet(rows, 1225)
        gpy = timed(partial(gpy_fit, data, principal_latents(data, 2)))
        goal, iterations = gpy["value"].objective_function(), 10.0
        while (own := ours("gplvm", data=data, iterations=iterations))["cost"] > goal:
            iterations *= 1.5
            if iterations > 10 * ITERATIONS:
                raise SystemExit(f"{rows} rows: the cost stays at {own['cost']:.0f}, above GPy's {goal:.0f}")
        check_agreement("cost", own["cost"], LapackGplvm(data).evaluate(own["latents"], own["kernel"])[0], 1e-6)
        task = f"GP-LVM to GPy's final cost, {rows} x 1225 ({iterations:.0f} iterations)"
        print_row(task, own["seconds"], "GPy", gpy["seconds"], 5, own["evaluations"] * least_seconds(rows, 1225))


def gpy_fit(data: Array, latents: Array) -> Any:
    model = gpy_model(data, latents)
    model.optimize("lbfgsb", max_iters=ITERATIONS)
    return model


def gp_regression() -> None:
    inputs, outputs, unseen, truth = regression_data()
    variance, length, noise = REGRESSION_START
    model = GaussianProcessRegressor(
        kernels.ConstantKernel(variance) * kernels.RBF(length) + kernels.WhiteKernel(noise)
    )
    own, peer = race(
        partial(ours, "gp-regression", inputs=inputs, outputs=outputs, unseen=unseen),
        partial(timed, partial(model.fit, inputs, outputs[:, 0])),
        rounds=2,
    )
    predicted = timed(partial(model.predict, unseen, return_std=True))
    errors = [np.sqrt(np.mean(np.square(mean - truth))) for mean in (own["mean"][:, 0], predicted["value"][0])]
    check_agreement("test error", errors[0], errors[1], 1e-3)
    task = f"GP regression, 1000 x 8 (test RMSE {errors[0]:.4f} and {errors[1]:.4f})"
    print_row(task, own["seconds"], "scikit-learn", peer["seconds"], 3, own["evaluations"] * least_seconds(1000, 1))
    task = "Its mean and variance at 1000 points"
    print_row(task, own["predict_seconds"], "scikit-learn", predicted["seconds"], 2, least_seconds(1000, 0))


def gp_likelihood() -> None:
    inputs, outputs, _, _ = regression_data()
    given = {"inputs": inputs, "outputs": outputs, "kernel": REGRESSION_START}
    gprx = build(HERE / "gprx" / "Cargo.toml", "gprx-peer")
    own, peer = race(
        partial(ours, "gp-likelihood", **given), partial(run_binary, gprx, "gp-likelihood", given), rounds=10
    )
    for name in ("cost", "kernel_slopes"):
        check_agreement(name, own[name], peer[name], 1e-6)
    print_row(
        "GP likelihood and gradient, 1000 x 8", own["seconds"], "gprx", peer["seconds"], 2, least_seconds(1000, 1)
    )


def oil(path: Path) -> None:
    """Counts the rows whose nearest neighbour in a 2-D embedding is of another phase."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    phases, data = table[:, 0], table[:, 1:] - table[:, 1:].mean(axis=0)

    def report(name: str, latents: Array, seconds: float) -> None:
        neighbours = KDTree(latents).query(latents, k=[2])[1][:, 0]
        print(f"{name}: {np.count_nonzero(phases[neighbours] != phases)} errors, {seconds:.1f} s", flush=True)

    pca = timed(lambda: data @ np.linalg.svd(data, full_matrices=False).Vh[:2].T)
    report("PCA", pca["value"], pca["seconds"])
    own = ours("gplvm", data=table[:, 1:], iterations=float(ITERATIONS))
    report("gplvm, defaults", own["latents"], own["seconds"])
    gpy = timed(partial(gpy_fit, data, principal_latents(data, 2)))
    report(f"GPy, {ITERATIONS} iterations", np.asarray(gpy["value"].X), gpy["seconds"])
