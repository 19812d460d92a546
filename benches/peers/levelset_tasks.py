"""`levelset-dct` against OpenCV, the edt package and NumPy."""

from collections.abc import Callable
from functools import partial
from itertools import product

import cv2
import edt
import numpy as np
from scipy import fft, ndimage

from harness import Array, check_agreement, limits, ours, print_row, race, timed

DISTANCE_TARGET = 3
COSINE_TARGET = 2


def flower(shape: tuple[int, ...]) -> Array:
    """Five petals around a hole, stretched to fill the array."""
    places = np.stack(np.meshgrid(*(np.linspace(-1, 1, length) for length in shape), indexing="ij"))
    petals = np.cos(5 * np.angle(places[1] + 1j * places[0]))
    radius = np.linalg.norm(places, axis=0)
    return np.asarray((radius > 0.12) & (radius < 0.6 + 0.15 * petals))


def label(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, reversed(shape)))


def opencv_distance(inside: Array, outside: Array) -> Array:
    precise = partial(cv2.distanceTransform, distanceType=cv2.DIST_L2, maskSize=cv2.DIST_MASK_PRECISE)
    return np.asarray(precise(inside) - precise(outside))


def signed_distance() -> None:
    """Everyone returns a new array. Ours is also timed with a used one."""
    cv2.setNumThreads(1)
    for shape in [(128, 128), (480, 640), (2048, 2048), (128, 128, 128)]:
        mask = flower(shape)
        peers = {"edt": partial(edt.sdf, mask, parallel=1)}
        if mask.ndim == 2:
            peers["OpenCV"] = partial(opencv_distance, mask.astype(np.uint8), (~mask).astype(np.uint8))
        own, *others = race(partial(ours, "distance", mask=mask), *(partial(timed, peer) for peer in peers.values()))
        exact = ndimage.distance_transform_edt(mask) - ndimage.distance_transform_edt(~mask)
        check_agreement("our distance", own["value"] + np.where(mask, 0.5, -0.5), exact, 1e-6)
        for name, other in zip(peers, others, strict=True):
            check_agreement(f"{name}'s distance", other["value"], exact, 1e-6)
        seconds, name = min((other["seconds"], name) for name, other in zip(peers, others, strict=True))
        # The mask is read once, and each axis reads and writes the distances.
        least = mask.size * (1 + 8 * mask.ndim) / limits().bytes_per_second
        for variant, key in (("", "seconds"), (", reused array", "reusing_seconds")):
            print_row(f"Signed distance, {label(shape)}{variant}", own[key], name, seconds, DISTANCE_TARGET, least)


def matrix_products(values: Array, matrices: list[Array], shrinks: bool) -> Callable[[], Array]:
    """One product along each axis, into used arrays. The first axis comes when the array is at its largest,
    where it is a single large product."""
    steps = []
    for axis in range(values.ndim) if shrinks else reversed(range(values.ndim)):
        matrix, before, length = matrices[axis], values.shape[:axis], values.shape[axis]
        result = np.empty((*before, len(matrix), *values.shape[axis + 1 :]), values.dtype)
        if axis == values.ndim - 1:
            steps.append((values.reshape(-1, length), matrix.T, result.reshape(-1, len(matrix))))
        else:
            steps.append((matrix, values.reshape(*before, length, -1), result.reshape(*before, len(matrix), -1)))
        values = result

    def run() -> Array:
        for left, right, out in steps:
            np.matmul(left, right, out=out)
        return values

    return run


def least_cosine_seconds(shape: tuple[int, ...], harmonics: int, size: int) -> float:
    """The larger of one pass over the array, and the 3/8 of the products that two folds of the basis leave."""
    products = sum(harmonics ** (axis + 1) * np.prod(shape[axis:]) for axis in range(len(shape)))
    arithmetic = 2 * 3 / 8 * products / (limits().f64_operations_per_second * 8 / size)
    return float(max(arithmetic, np.prod(shape) * size / limits().bytes_per_second))


def cosine_transform() -> None:
    """Both sides have their basis and their arrays ready."""
    cases = [((480, 640), 35), ((128, 128, 128), 25)]
    for (shape, harmonics), bits, forward in product(cases, (64, 32), (True, False)):
        dtype, kept = np.dtype(f"float{bits}"), (harmonics,) * len(shape)
        values = np.random.default_rng(0).standard_normal(shape if forward else kept).astype(dtype)
        bases = [fft.dct(np.eye(length, dtype=dtype), axis=0, norm="ortho")[:harmonics].copy() for length in shape]
        peer = matrix_products(values, bases if forward else [basis.T for basis in bases], forward)
        own, numpy = race(
            partial(ours, f"cosine-f{bits}", values=values, size=kept if forward else shape), partial(timed, peer)
        )
        if forward:
            expected = fft.dctn(values, norm="ortho")[tuple(map(slice, kept))]
        else:
            expected = fft.idctn(values, s=shape, norm="ortho")
        for name, result in (("our transform", own), ("NumPy's transform", numpy)):
            check_agreement(name, result["value"], expected, 100 * float(np.finfo(dtype).eps))
        task = f"{'DCT' if forward else 'Inverse DCT'}, {harmonics} harmonics of {label(shape)}, f{bits}"
        least = least_cosine_seconds(shape, harmonics, dtype.itemsize)
        print_row(task, own["seconds"], "NumPy", numpy["seconds"], COSINE_TARGET, least)
