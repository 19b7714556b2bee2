"""Seeded inputs, the yardstick G, and the timing of one process."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

# These pin OpenBLAS to older instructions on some machines, which would flatter every ratio.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
# A cap on Tearline holds for OpenBLAS and Numba too. The peers in Rust have no such switch, and stay at full speed.
if os.environ.get("TEARLINE_SIMD") == "avx2":
    os.environ.update(OPENBLAS_CORETYPE="Haswell", NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="")

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "target/release/tearline"
FOLDER = ROOT / "target/bench"


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str

    def report(self) -> Any:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def tearline(*arguments: object, repeats: int = 3) -> Run:
    """The fastest of some runs of the whole process. A run of over 2 s is not repeated."""
    runs: list[Run] = []
    while len(runs) < repeats and all(run.seconds < 2 for run in runs):
        with tempfile.NamedTemporaryFile("r") as memory:
            command = ["/usr/bin/time", "-f", "%M", "-o", memory.name, str(PROGRAM), *map(str, arguments)]
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, text=True, cwd=FOLDER, check=False)
            seconds = time.perf_counter() - start
            if done.returncode:
                raise RuntimeError(f"{arguments}: {done.stderr}")
            runs.append(Run(seconds, int(memory.read()) / 1000, done.stdout))
    return min(runs, key=lambda run: run.seconds)


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The same for a peer in this process, so without the time that Python takes to start."""
    times: list[float] = []
    while len(times) < repeats and all(seconds < 2 for seconds in times):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    # OpenBLAS's threads spin for a while after their work.
    time.sleep(0.3)
    return min(times), result


@cache
def flops() -> float:
    square = np.random.default_rng(0).normal(size=(3000, 3000))
    return 2 * 3000**3 / timed(lambda: square @ square, 5)[0]


def in_g(run: Run, points: int, dimensions: int) -> str:
    return f"{run.seconds / (2 * points**2 * dimensions / flops()):.2f} G"


def generate(kind: str, points: int, dimensions: int) -> tuple[Array, Array, Array]:
    """Data, a layout and classes. Clusters are drawn as UMAP would: tight, apart, and with a few strays."""
    random = np.random.default_rng([points, dimensions])
    classes = {"diffuse": 1, "classes": 300}.get(kind, 20)
    labels = random.integers(0, classes, points)
    widths = random.uniform(0.6, 1.4, classes)[labels, None]
    if kind == "uneven":
        labels = (random.zipf(1.3, points) - 1) % classes
        widths = np.exp(random.uniform(-2.5, 0.3, classes))[labels, None]
    within = random.standard_normal((points, dimensions))
    if kind != "diffuse":
        within *= widths * (1 + np.arange(dimensions)) ** -0.3
    layout = random.uniform(-12, 12, (classes, 2))[labels] + 0.4 * within[:, :2] / widths
    within += random.standard_normal((classes, dimensions))[labels]
    strays = random.choice(points, points // 1000, replace=False)
    layout[strays] = layout[random.choice(points, len(strays))] * (30 if kind == "heavy" else 1.001)
    if kind == "uneven":
        layout[(labels == 1) & (within[:, 2] > np.median(within[labels == 1, 2]))] += 9
        within[random.choice(points, points // 5000)] *= 8
    if kind == "duplicates":
        originals = random.zipf(1.5, points) % (points // 4)
        return within[originals], layout[originals], labels[originals]
    return within, layout, labels


def files(kind: str, points: int, dimensions: int = 50, suffix: str = "npy") -> list[str]:
    """The names of the data, the layout and the labels, which are made once."""
    names = [f"{kind}-{points}x{dimensions}.{part}.{suffix}" for part in ("data", "map", "labels")]
    if not (FOLDER / names[-1]).exists():
        for name, array in zip(names, generate(kind, points, dimensions), strict=True):
            if suffix == "npy":
                np.save(FOLDER / name, array)
            else:
                np.savetxt(FOLDER / name, array, delimiter=",", fmt="%.9g")
    return names


def line(work: str, *results: object) -> None:
    print("|", " | ".join([work, *map(str, results)]), "|", flush=True)
