"""Times Tearline beside its peers, and prints the rows of the tables in docs/performance.md.

benches/run.sh [SECTION...]
"""

import os
import subprocess
import sys
from functools import partial

from harness import FOLDER, ROOT, Array, files, flops, generate, in_g, line, tearline, timed
from layouts import layouts
from quick import exact, quick
from real_data import real
from verdicts import verdicts
from wide import wide

from content import genes, python
from graph import graph
from tune import structure, ties, tune

# isort: split
import numpy as np

COSTS = ("--measures", "sammon,cca,nerv", "--cca-lambda", 1)
METHODS = "pca mmds sstress sammon cca asne ssne tsne tasne wssne hssne nerv jse sjse itsne dhssne"


def score() -> None:
    for kind in ("clusters", "diffuse"):
        run = tearline("score", *files(kind, 10_000, suffix="csv")[:2], *COSTS, "--points", "points.csv", repeats=7)
        line(f"10,000 x 50 from CSV with --points, {kind}", run, in_g(run, 10_000, 50))


def scale() -> None:
    for points, dimensions in [(100_000, 50), (20_000, 768)]:
        run = tearline("score", *files("clusters", points, dimensions)[:2], *COSTS)
        line(f"{points:,} x {dimensions}, exact", run, in_g(run, points, dimensions))
    for kind in ("clusters", "heavy", "uneven"):
        run = tearline("score", *files(kind, 1_000_000)[:2], *COSTS, "--time-limit", 4, "--json")
        nerv = run.report()["projections"][0]["measures"]["nerv"]
        widths = [max(abs(end / own["value"] - 1) for end in own["interval"]) for own in (nerv, nerv["fitted"])]
        line(f"1,000,000 x 50, --time-limit 4, {kind}", run, f"NeRV ±{widths[0]:.1%}, fitted ±{widths[1]:.1%}")


def read() -> None:
    import anndata
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    data, layout, _ = generate("clusters", 1_000_000, 50)
    frame = pd.DataFrame(data).add_prefix("PC_").assign(umap_1=layout[:, 0], umap_2=layout[:, 1])
    if not (FOLDER / "read.h5ad").exists():
        frame[:200_000].to_csv(FOLDER / "read.csv")
        frame.to_parquet(FOLDER / "read.parquet")
        lists = pa.FixedSizeListArray.from_arrays(data.ravel(), 50)
        pq.write_table(pa.table({"vector": lists, "x": layout[:, 0], "y": layout[:, 1]}), FOLDER / "lists.parquet")
        cells = pd.DataFrame(index=[f"cell{row}" for row in range(len(data))])
        anndata.AnnData(obs=cells, obsm={"X_pca": data, "X_umap": layout}).write_h5ad(FOLDER / "read.h5ad")
    peers = [
        ("read.csv", 200_000, "pandas", pd.read_csv),
        (files("clusters", 1_000_000)[0], 1_000_000, "NumPy", np.load),
        ("read.parquet", 1_000_000, "pyarrow", pq.read_table),
        ("lists.parquet", 1_000_000, "pyarrow", pq.read_table),
        ("read.h5ad", 1_000_000, "anndata", anndata.read_h5ad),
    ]
    for name, points, peer, reader in peers:
        run, theirs = tearline("inspect", name), timed(partial(reader, FOLDER / name))[0]
        line(name, run, f"{run.megabytes / (points * 400e-6):.2f} x the matrix", f"{peer} {theirs:.2f} s")


def compare() -> None:
    from sklearn.manifold import trustworthiness
    from zadu import zadu

    names = files("clusters", 10_000)[:2]
    data, layout = (np.load(FOLDER / name) for name in names)
    sklearn_time, sklearn_value = timed(lambda: trustworthiness(data, layout, n_neighbors=20))
    asked = [{"id": name, "params": {"k": 20}} for name in ("tnc", "mrre", "lcmc")]
    zadu_time, zadu_values = timed(lambda: zadu.ZADU(asked, data).measure(layout))
    line("scikit-learn's trustworthiness", f"{sklearn_time:.3g} s")
    line("ZADU's five rank measures", f"{zadu_time:.3g} s")

    theirs = {name.replace("_", "-"): value for values in zadu_values for name, value in values.items()}
    ranks = tearline("score", *names, "--measures", "trustworthiness,continuity,mrre-false,mrre-missing,lcmc", "--json")
    ours = {name: entry["value"] for name, entry in ranks.report()["projections"][0]["measures"].items()}
    np.testing.assert_allclose(ours["trustworthiness"], sklearn_value, rtol=1e-9)
    np.testing.assert_allclose(list(ours.values()), [theirs[name] for name in ours], rtol=1e-6)
    line("The same five, with values that agree", ranks, f"{sklearn_time / ranks.seconds:.1f} x scikit-learn")
    curves = tearline("plot", *names, "-o", "curves.svg", "--chart", "rnx", "--without", "scores", "--color", "none")
    line("The three curves over every k, drawn", curves, f"{sklearn_time / curves.seconds:.1f} x scikit-learn")

    for index in range(3):
        np.save(FOLDER / f"other{index}.npy", layout + np.random.default_rng(index).normal(0, 0.1, layout.shape))
    one = tearline("score", *names, *COSTS, "--json", repeats=7)
    four = tearline("score", *names, "other0.npy", "other1.npy", "other2.npy", *COSTS, "--json", repeats=7)
    line("Three costs of four projections", four, f"{four.seconds / one.seconds:.2f} x one")


def embed() -> None:
    from openTSNE import TSNE
    from sklearn.datasets import load_digits

    np.save(FOLDER / "digits.npy", load_digits().data)
    np.save(FOLDER / "digits-500.npy", load_digits().data[:500])
    for name in ("digits.npy", files("clusters", 5_000)[0], files("clusters", 20_000)[0]):
        ours = tearline("embed", name, "-o", "layout.csv", "--method", "tsne", "--json")
        seconds, layout = timed(partial(TSNE(n_jobs=-1, random_state=0).fit, np.load(FOLDER / name)))
        np.save(FOLDER / "peer.npy", np.asarray(layout))
        scored = tearline("score", name, "peer.npy", "--measures", "objective", "--json", repeats=1).report()
        cost = scored["projections"][0]["measures"]["objective"]["value"]
        peer = f"openTSNE {seconds:.3g} s, KL {cost:.4f}"
        line(f"t-SNE of {name}", f"{ours}, KL {ours.report()['cost']:.4f}", peer, f"{seconds / ours.seconds:.1f} x")


def methods() -> None:
    from sklearn.datasets import load_digits

    np.save(FOLDER / "digits-500.npy", load_digits().data[:500])
    for method in METHODS.split():
        small = tearline("embed", "digits-500.npy", "-o", "layout.csv", "--method", method)
        large = tearline("embed", files("clusters", 2_000)[0], "-o", "layout.csv", "--method", method, "--json")
        line(method, f"{small.seconds:.2f} s", f"{large.report()['iterations'] / large.seconds:.0f} steps a second")


def figure() -> None:
    from matplotlib.figure import Figure

    def scatter(layout: Array, labels: Array) -> None:
        page = Figure(figsize=(10, 7.5), dpi=400)
        page.add_subplot().scatter(layout[:, 0], layout[:, 1], c=labels, s=2, linewidths=0, alpha=0.5, cmap="tab20")
        page.savefig(FOLDER / "peer.png")

    for points in (100_000, 1_000_000):
        data, layout, labels = files("clusters", points, 4)
        drawing = ("-o", "figure.png", "--size", "4000x3000", "--color", "class", "--without", "scores")
        ours = tearline("plot", data, layout, "--labels", labels, *drawing)
        theirs = timed(partial(scatter, np.load(FOLDER / layout), np.load(FOLDER / labels)))[0]
        line(f"PNG of {points:,} points", ours, f"matplotlib {theirs:.3g} s", f"{theirs / ours.seconds:.1f} x")


def run_ignored_test(name: str, inputs: list[str]) -> None:
    command = [os.environ.get("CARGO", "cargo"), "test", "--release", "--lib", name, "--", "--ignored", "--nocapture"]
    environment = os.environ | {"TEARLINE_TIMED_FILES": os.pathsep.join(str(FOLDER / name) for name in inputs)}
    subprocess.run(command, cwd=ROOT, env=environment, check=True)


def coverage() -> None:
    kinds = ("clusters", "heavy", "uneven")
    run_ignored_test("coverage_at_scale", [name for kind in kinds for name in files(kind, 100_000)[:2]])


def window() -> None:
    run_ignored_test("timings::frames", [*files("clusters", 10_000), *real("fashion"), *real("million")])


SECTIONS = [
    *(quick, graph, verdicts, exact, layouts, tune, ties, structure, genes, python),
    *(score, scale, coverage, read, compare, embed, methods, figure, wide, window),
]

if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    line("NumPy's matrix product", f"{flops() / 1e9:.0f} GFLOP/s")
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"\n{section.__name__}")
            section()
