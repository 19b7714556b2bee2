"""Every kind of work, through the command line, the library and the window, on data unlike the other sections'."""

import os
import re
import subprocess

from harness import FOLDER, ROOT, files, line, tearline

# isort: split
import numpy as np

INPUTS = [
    ("clusters", 1536, 30),
    ("diffuse", 50, 30),
    ("classes", 50, 30),
    ("duplicates", 50, 30),
    ("clusters", 50, 500),
]
FORMATS = ["csv", "npz", "parquet", "h5ad"]
MEASURES = [
    "sammon,cca,nerv",
    "trustworthiness,continuity,mrre-false,mrre-missing,qnx,lcmc,rnx,misplacement,density-preservation",
    "rnx-auc,q-local,q-global",
    "triplet-accuracy",
    "stress,pearson,residual-variance",
    "spearman,non-metric-stress",
    "silhouette",
    "neighborhood-hit,classification-error",
    "distance-consistency,calinski-harabasz,davies-bouldin,centroid-correlation",
    "label-trustworthiness,label-continuity",
    "class-aware-trustworthiness,class-aware-continuity",
    "steadiness,cohesiveness",
    "gap-index",
]
QUICK_MEASURES = "sammon,cca,nerv,trustworthiness,continuity,misplacement"
WORKS = [
    *(f"read:{suffix}" for suffix in FORMATS),
    *(f"score:{ids}" for ids in MEASURES),
    *(f"objective:{method}" for method in ("tsne", "jse", "mmds")),
    "findings",
    *(f"quick:{what}" for what in (QUICK_MEASURES, "findings", "gap")),
    *(f"chart:{chart}" for chart in ("shepard", "recall-precision", "retrieval", "rnx")),
    *(f"export:{file}" for file in ("figure.png", "figure.svg", "points.csv")),
    "save",
    *(f"embed:{method}" for method in ("pca", "umap", "tsne")),
    "tune",
]
# Past this, t-SNE refuses the largest perplexity.
MOST_EMBEDDED = 50_000
# The window scores these as it opens, so its time for them is the whole of that.
AT_OPENING = [f"score:{MEASURES[0]}", f"score:{MEASURES[1]}", "findings"]
# By data file: the most memory that a command took, and which.
PEAKS: dict[str, tuple[float, str]] = {}


def in_one_file(names: list[str], suffix: str) -> str:
    import anndata
    import pandas as pd

    path = FOLDER / names[0].replace("data.npy", suffix)
    if not path.exists():
        data, layout, labels = (np.load(FOLDER / name) for name in names)
        frame = pd.DataFrame(data).add_prefix("PC_").assign(umap_1=layout[:, 0], umap_2=layout[:, 1], label=labels)
        cells = pd.DataFrame({"label": pd.Categorical(labels)}, index=[f"cell{row}" for row in range(len(data))])
        writers = {
            "csv": lambda: frame.to_csv(path, float_format="%.7g"),
            "npz": lambda: np.savez(path, X=data, umap=layout, labels=labels),
            "parquet": lambda: frame.to_parquet(path),
            "h5ad": lambda: anndata.AnnData(obs=cells, obsm={"X_pca": data, "X_umap": layout}).write_h5ad(path),
        }
        writers[suffix]()
    return str(path)


def halves(names: list[str]) -> str:
    """A file that labels the left of the plot and its right."""
    path = names[0].replace("data.npy", "halves.npy")
    across = np.load(FOLDER / names[1])[:, 0]
    np.save(FOLDER / path, np.where(across < across.mean(), "left", "right"))
    return path


def command_line(names: list[str], perplexity: int, works: list[str]) -> dict[str, float]:
    given, parameters = (*names[:2], "--labels", names[2]), ("--cca-lambda", 1, "--perplexity", perplexity)

    def arguments(kind: str, what: str) -> tuple[object, ...] | None:
        if what == "points.csv":
            return ("score", *given, "--measures", "davies-bouldin,distance-consistency", "--points", what)
        if kind == "quick":
            scoring = ("score", *given, "--measures", what, *parameters)
            commands = {
                "findings": ("findings", *given),
                "gap": ("gap", names[0], "--labels", halves(names), "--between", "left", "right"),
            }
            return (*commands.get(what, scoring), "--quick")
        return {
            "read": ("inspect", what),
            "score": ("score", *given, "--measures", what, *parameters),
            "objective": ("score", *given, "--measures", "objective", "--method", what, *parameters),
            "findings": ("findings", *given),
            "chart": ("plot", *given, "-o", "figure.png", "--chart", what, "--without", "scores", *parameters)
            + (() if what == "recall-precision" else ("--color", "none")),
            "export": ("plot", *given, "-o", what, "--color", "class", "--without", "scores"),
            "embed": ("embed", names[0], "-o", "layout.csv", "--method", what, "--perplexity", perplexity),
            "tune": ("tune", *names[:2]),
        }.get(kind)

    commands = {work: arguments(*work.partition(":")[::2]) for work in works}
    runs = {work: tearline(*command, repeats=2) for work, command in commands.items() if command}
    PEAKS[names[0]] = max((run.megabytes, work.split(",")[0]) for work, run in runs.items())
    return {work: run.seconds for work, run in runs.items()}


def timed_by_cargo(*arguments: str, **environment: str) -> dict[str, float]:
    command = [os.environ.get("CARGO", "cargo"), *arguments]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    rows = [row.split() for row in done.stdout.splitlines()]
    return {row[1]: float(row[2]) for row in rows if row[:1] == ["timed"]}


def library(names: list[str], perplexity: int, works: list[str]) -> dict[str, float]:
    paths = [str(FOLDER / name) for name in names]
    return timed_by_cargo("bench", "--bench", "library", "--", *paths, str(perplexity), *works)


def window(names: list[str], perplexity: int, works: list[str]) -> dict[str, float]:
    if AT_OPENING[0] not in works:
        works = [work for work in works if work.startswith(("read", "quick"))]
    times = timed_by_cargo(
        *("test", "--release", "--lib", "timings::wide", "--", "--ignored", "--nocapture"),
        TEARLINE_TIMED_FILES=os.pathsep.join(str(FOLDER / name) for name in names),
        TEARLINE_TIMED_PERPLEXITY=str(perplexity),
        TEARLINE_TIMED_WORK="\n".join(work for work in works if work not in AT_OPENING[1:]),
    )
    return times | {work: times[AT_OPENING[0]] for work in AT_OPENING if AT_OPENING[0] in times}


def wide() -> None:
    """Work is left out where its last two sizes foretell more than PATIENCE seconds. ONLY is a pattern for the input
    and the work, as in "classes-50 score:", and COMMANDS_ONLY leaves out the library and the window."""
    patience = float(os.environ.get("PATIENCE", 30))
    only = re.compile(os.environ.get("ONLY", ""))
    works = [work for work in WORKS if any(only.search(f"{kind}-{width} {work}") for kind, width, _ in INPUTS)]
    ways = [command_line] if "COMMANDS_ONLY" in os.environ else [command_line, library, window]
    sizes = [int(size) for size in os.environ.get("SIZES", "1000 10000 100000").split()]
    expected: dict[tuple[str, str], float] = {}
    last: dict[tuple[str, str], float] = {}
    for points in sizes:
        cells: dict[str, list[str]] = {work: [] for work in works}
        for kind, dimensions, perplexity in INPUTS:
            title = f"{kind}-{dimensions}"
            chosen = [
                work for work in works if only.search(f"{title} {work}") and expected.get((title, work), 0) <= patience
            ]
            names = files(kind, points, dimensions) if chosen else []
            if names and kind == "diffuse":
                names[2] = halves(names)
            named = {
                work: f"read:{in_one_file(names, work[5:])}" if work.startswith("read") else work
                for work in chosen
                if work != "embed:tsne" or points <= MOST_EMBEDDED or perplexity <= 200
            }
            paths = [way(names, perplexity, list(named.values())) if named else {} for way in ways]
            for work in works:
                times = [times.get(named.get(work, "")) for times in paths]
                cells[work].append(" / ".join("-" if time is None else f"{float(f'{time:.2g}'):g}" for time in times))
                if times[0] is not None:
                    growth = times[0] / last.get((title, work), times[0] / 10)
                    # Start-up hides a quadratic time on small inputs.
                    expected[title, work] = times[0] * (100 if growth > 12 else 10)
                    last[title, work] = times[0]
        print(f"\n{points:,} points: command line / library / window, in seconds")
        line("Work", *(f"{kind} x {width}, perplexity {perplexity}" for kind, width, perplexity in INPUTS))
        for work, row in cells.items():
            line(f"`{work.split(',')[0]}`", *row)
        peaks = (PEAKS.get(f"{kind}-{points}x{dimensions}.data.npy", (0, "")) for kind, dimensions, _ in INPUTS)
        line("Most memory", *(f"{megabytes:.0f} MB, `{work.split(':/')[0]}`" for megabytes, work in peaks))
