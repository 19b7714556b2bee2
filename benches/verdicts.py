"""How often an island's standing turns into its opposite when a few points are left out, on the real data."""

from collections import Counter
from typing import Any

from harness import FOLDER, Array, line, tearline
from real_data import real

# isort: split
import numpy as np

RUNS = 5
LEFT_OUT = 0.003


def standings(data: Array, layout: Array, seed: int) -> list[tuple[Array, str]]:
    """Each island's rows and standing. The first seed leaves nothing out."""
    kept = np.flatnonzero(np.random.default_rng(seed).random(len(data)) >= (LEFT_OUT if seed else 0))
    np.save(FOLDER / "kept.npy", data[kept])
    np.save(FOLDER / "kept.map.npy", layout[kept])
    report: Any = tearline("islands", "kept.npy", "kept.map.npy", "--quick", "--json", repeats=1).report()
    # An island that only smaller ones belong with says nothing against the gap around them all.
    joined = {join["islands"][1] for join in report["joins"]}
    return [
        (kept[rows], "belongs" if index in joined else entry["standing"])
        for index, (rows, entry) in enumerate(zip(report["islands"], report["standings"], strict=True))
    ]


def verdicts() -> None:
    for name in ("fashion", "texts"):
        data, layout = (np.load(FOLDER / file) for file in real(name)[:2])
        first, *others = (standings(data, layout, seed) for seed in range(RUNS))
        flipped = []
        for rows, standing in first:
            said = {standing}
            for islands in others:
                shared = (len(np.intersect1d(rows, own)) / max(len(rows), len(own)) for own, _ in islands)
                said.update(other for (_, other), share in zip(islands, shared, strict=True) if share > 0.8)
            if {"own-piece", "belongs"} <= said:
                flipped.append(len(rows))
        counts = dict(Counter(standing for _, standing in first))
        line(f"{name}: {len(first)} islands", counts, f"{len(flipped)} are called both ways, of sizes {flipped}")
