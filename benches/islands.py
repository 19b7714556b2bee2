"""How often the verdict on a gap is wrong, on seeded data whose pieces are known.

Each data set is drawn by t-SNE or UMAP at a good or a bad setting, and then given to `tearline islands` and
`tearline gap`. Layouts are slow to make, so they are kept in a folder. This needs umap-learn, openTSNE and
scikit-learn. The valley test was developed on seeds below 10,000, so the default seeds test it independently.
"""

import argparse
import json
import subprocess
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parent.parent
DIMENSIONS = [5, 20, 50, 150, 400]
SEPARATION = 6.0
SETTINGS: list[tuple[str, dict[str, Any]]] = [
    ("t-SNE", {"perplexity": 30}),
    ("t-SNE", {"perplexity": 4}),
    ("UMAP", {"n_neighbors": 15, "min_dist": 0.1}),
    ("UMAP", {"n_neighbors": 4, "min_dist": 0.0}),
]


def embedded(shape: Array, dimensions: int, noise: float, random: Generator) -> Array:
    """The shape, turned at random into more dimensions, with noise of about this length at each point."""
    basis = np.linalg.qr(random.normal(size=(dimensions, shape.shape[1])))[0]
    return shape @ basis.T + random.normal(size=(len(shape), dimensions)) * noise / np.sqrt(dimensions)


def cloud(points: int, dimensions: int, random: Generator) -> Array:
    return random.normal(size=(points, dimensions)) * (1 + np.arange(dimensions)) ** -random.choice([0, 0.5])


def heavy_tails(points: int, dimensions: int, random: Generator) -> Array:
    return cloud(points, dimensions, random) / np.sqrt(random.chisquare(3, size=(points, 1)) / 3)


def box(points: int, dimensions: int, random: Generator) -> Array:
    sides = random.uniform(1, 4, size=random.integers(2, 6))
    return embedded(random.random((points, len(sides))) * sides, dimensions, 0.1, random)


def curve(points: int, dimensions: int, random: Generator) -> Array:
    along = random.random((points, 1))
    shape = np.sin(along * random.uniform(3, 12, 5) + random.uniform(0, 7, 5))
    return embedded(shape, dimensions, random.choice([0.01, 0.1, 0.4]), random)


def roll(points: int, dimensions: int, random: Generator) -> Array:
    turn = 1.5 * np.pi * (1 + 2 * random.random(points))
    shape = np.column_stack([turn * np.cos(turn), 15 * random.random(points), turn * np.sin(turn)])
    return embedded(shape, dimensions, 0.3, random)


def tree(points: int, dimensions: int, random: Generator) -> Array:
    starts, steps = np.zeros((5, 5)), np.eye(5) * random.uniform(6, 12, 5)
    for branch in range(1, 5):
        parent = random.integers(branch)
        starts[branch] = starts[parent] + random.uniform(0.4, 1) * steps[parent]
    branches = random.integers(5, size=points)
    return embedded(starts[branches] + random.random((points, 1)) * steps[branches], dimensions, 1.5, random)


CONTINUA: list[Callable[[int, int, Generator], Array]] = [cloud, heavy_tails, box, curve, roll, tree]


@dataclass
class Case:
    family: str
    dimensions: int
    setting: int
    data: Array
    truth: Array


def case_of(seed: int) -> Case:
    """Even seeds give a continuum, and odd ones two to four Gaussians, each pair of them 6 sd apart."""
    random = np.random.default_rng(seed)
    turn = seed // 2
    dimensions = DIMENSIONS[turn % 5]
    setting = turn // 30 % 4 if seed % 2 == 0 else turn % 4
    if seed % 2 == 0:
        family = CONTINUA[turn % 6]
        data = family(int(random.integers(300, 900)), dimensions, random)
        return Case(family.__name__, dimensions, setting, data, np.zeros(len(data), int))
    sizes = [100, *random.choice([100, 150, 300], size=random.integers(1, 4))]
    truth = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = embedded(np.eye(len(sizes)) * SEPARATION / np.sqrt(2), dimensions, 0, random)
    return Case("gaussians", dimensions, setting, centres[truth] + random.normal(size=(len(truth), dimensions)), truth)


def draw(case: Case, seed: int) -> Array:
    method, options = SETTINGS[case.setting]
    warnings.simplefilter("ignore")
    if method == "t-SNE":
        import openTSNE

        tsne = openTSNE.TSNE(**options, neighbors="exact", negative_gradient_method="bh", random_state=seed)
        return np.asarray(tsne.fit(case.data))
    import umap
    from sklearn.neighbors import NearestNeighbors

    distances, rows = NearestNeighbors(n_neighbors=options["n_neighbors"]).fit(case.data).kneighbors(case.data)
    known = {"precomputed_knn": (rows, distances.astype("f4")), "force_approximation_algorithm": True}
    return np.asarray(umap.UMAP(**options, **known, random_state=seed).fit_transform(case.data))


def layout_of(case: Case, seed: int, folder: Path) -> Array:
    path = folder / f"{seed}.npy"
    if not path.exists():
        np.save(path, draw(case, seed))
    return np.load(path)


class Program:
    def __init__(self, path: Path, scratch: Path, case: Case, layout: Array) -> None:
        self.path, self.scratch = path, scratch
        np.save(scratch / "data.npy", case.data)
        np.save(scratch / "layout.npy", layout)

    def report(self, *arguments: str) -> Any:
        command = [str(self.path), *arguments, "--json"]
        return json.loads(subprocess.run(command, cwd=self.scratch, capture_output=True, check=True).stdout)

    def verdict(self, one: Array, other: Array, points: int) -> str:
        groups = np.full(points, "rest")
        groups[one], groups[other] = "a", "b"
        np.save(self.scratch / "groups.npy", groups)
        return str(self.report("gap", "data.npy", "--labels", "groups.npy", "--between", "a", "b")["verdict"])


def groups_on_the_plot(islands: list[Array], layout: Array) -> list[Array]:
    """What a user would compare: the two largest islands, or else the two halves of the plot."""
    if len(islands) > 1:
        return islands[:2]
    centred = layout - layout.mean(axis=0)
    along = centred @ np.linalg.svd(centred, full_matrices=False)[2][0]
    return [np.flatnonzero(along < 0), np.flatnonzero(along >= 0)]


def recovers(pieces: list[Array], truth: Array) -> bool:
    """Whether each Gaussian has a piece that holds 90% of it and is 90% made of it."""

    def matches(piece: Array, own: int) -> bool:
        return bool(np.sum(truth[piece] == own) >= 0.9 * max(len(piece), np.sum(truth == own)))

    return all(any(matches(piece, own) for piece in pieces) for own in np.unique(truth))


def outcomes(program: Program, case: Case, layout: Array) -> list[tuple[str, bool]]:
    report = program.report("islands", "data.npy", "layout.npy")
    islands, pieces = ([np.array(rows) for rows in report[key]] for key in ("islands", "pieces"))
    points = len(layout)
    if case.family != "gaussians":
        one, other = groups_on_the_plot(islands, layout)
        verdict = program.verdict(one, other, points)
        return [
            ("Continuum: drawn as several islands", len(islands) > 1),
            ("Continuum: two groups on the plot called separate", verdict == "separate"),
            ("Continuum: two groups on the plot called unclear", verdict == "unclear"),
            ("Continuum: cut into several pieces", len(pieces) > 1),
            *([("Trees alone: cut into several pieces", len(pieces) > 1)] if case.family == "tree" else []),
        ]
    members = [np.flatnonzero(case.truth == own) for own in np.unique(case.truth)]
    verdicts = [program.verdict(one, other, points) for one, other in combinations(members, 2)]
    found = [("Gaussians: a pair called separate", verdict == "separate") for verdict in verdicts]
    found.append(("Gaussians: all found as pieces, with no labels", recovers(pieces, case.truth)))
    # The largest island of each Gaussian, where the plot gives it one.
    drawn = {}
    for island in reversed(islands):
        counts = np.bincount(case.truth[island])
        if counts.max() >= 0.9 * len(island):
            drawn[counts.argmax()] = island
    if len(drawn) > 1:
        one, other = list(drawn.values())[:2]
        verdict = program.verdict(one, other, points)
        found.append(("Gaussians: two of their islands called separate", verdict == "separate"))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/tearline")
    parser.add_argument("--layouts", type=Path, default=ROOT / "target/bench/islands", help="where layouts are kept")
    parser.add_argument("--first-seed", type=int, default=12_000)
    parser.add_argument("--sets", type=int, default=240)
    parser.add_argument("--draw-only", action="store_true", help="make the layouts and stop")
    options = parser.parse_args()
    options.layouts.mkdir(parents=True, exist_ok=True)
    results: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(options.first_seed, options.first_seed + options.sets):
        case = case_of(seed)
        layout = layout_of(case, seed, options.layouts)
        if options.draw_only:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            program = Program(options.program.resolve(), Path(scratch), case, layout)
            for name, happened in outcomes(program, case, layout):
                results[name][case.dimensions].append(happened)
    print("| Outcome | All |", " | ".join(f"{dimensions}-D" for dimensions in DIMENSIONS), "|")
    for name, by_dimensions in sorted(results.items()):
        columns = [sum(by_dimensions.values(), []), *(by_dimensions[dimensions] for dimensions in DIMENSIONS)]
        print(f"| {name} |", " | ".join(f"{sum(column)} of {len(column)}" for column in columns), "|")


if __name__ == "__main__":
    main()
