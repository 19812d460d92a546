"""Timing, calls to the Rust side, and the table of results."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Results = dict[str, Any]

HERE = Path(__file__).resolve().parent
BUDGET = 0.3
"""CPU seconds for which one contender is repeated before the next has its turn."""


@cache
def build(manifest: Path, binary: str) -> str:
    """Builds a Rust binary and returns its path."""
    command = ["cargo", "build", "--release", "--quiet", "--message-format=json-render-diagnostics"]
    command += ["--manifest-path", str(manifest), "--bin", binary]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return str(next(path for line in messages.splitlines() if (path := json.loads(line).get("executable"))))


def run_binary(binary: str, task: str, inputs: Mapping[str, ArrayLike]) -> Results:
    """Hands the inputs to a task, and returns all that it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"budget": BUDGET, **inputs}.items():
            np.save(Path(folder, f"in-{name}.npy"), values)
        subprocess.run([binary, task, folder], check=True)
        return {path.stem.removeprefix("out-"): np.load(path)[()] for path in Path(folder).glob("out-*.npy")}


def ours(task: str, **inputs: ArrayLike) -> Results:
    """Runs a task of benches/src/bin/peers."""
    return run_binary(build(HERE.parent / "Cargo.toml", "peers"), task, inputs)


def timed(work: Callable[[], Any]) -> Results:
    """Repeats `work` until the budget is spent: its least CPU time as "seconds", and its last "value"."""
    began, least = time.process_time(), float("inf")
    while True:
        start = time.process_time()
        value = work()
        end = time.process_time()
        least = min(least, end - start)
        if end - began >= BUDGET:
            return {"seconds": least, "value": value}


def race(*contenders: Callable[[], Results], rounds: int = 4) -> list[Results]:
    """Runs the contenders in turn, so that all meet the same load, and returns each one's quickest round."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(own, key=lambda result: result["seconds"]) for own in zip(*results, strict=True)]


def check_agreement(what: str, found: ArrayLike, expected: ArrayLike, tolerance: float) -> None:
    """Ends the run unless the two agree to within `tolerance` of the largest expected magnitude."""
    error = np.max(np.abs(np.subtract(found, expected))) / np.max(np.abs(expected))
    if np.shape(found) != np.shape(expected) or not error <= tolerance:
        raise SystemExit(f"{what}: the results differ by {error:.1e}, more than {tolerance:.0e}")


@dataclass(frozen=True)
class Limits:
    """One core's peak rates. In `f32` it does twice the operations."""

    f64_operations_per_second: float
    bytes_per_second: float


@cache
def limits() -> Limits:
    """Measures the peak rates. A copy counts the bytes read and those written."""
    found = ours("limits")
    return Limits(found["operations"] / found["arithmetic_seconds"], found["bytes"] / found["copy_seconds"])


def print_header() -> None:
    peak = limits()
    print(
        f"One core: {peak.f64_operations_per_second / 1e9:.1f} GFLOP/s in f64, {peak.bytes_per_second / 1e9:.1f} GB/s\n"
    )
    print("| Task | Ours, ms | Peer | Peer, ms | Ratio | Target | Times the hardware's limit |")
    print("|---|--:|---|--:|--:|--:|--:|", flush=True)


def print_row(task: str, seconds: float, peer: str, peer_seconds: float, target: float, least_seconds: float) -> None:
    """`least_seconds` is what our operations, or our memory traffic, would take at the peak rate."""
    ratio = peer_seconds / seconds
    cells = [task, f"{seconds * 1e3:.4g}", peer, f"{peer_seconds * 1e3:.5g}", f"{ratio:.1f}"]
    cells += [f"{target:g}" + ("" if ratio >= target else " (missed)"), f"{seconds / least_seconds:.1f}"]
    print("| " + " | ".join(cells) + " |", flush=True)
