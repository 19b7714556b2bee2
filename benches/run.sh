#!/usr/bin/env bash
# Builds Tearline, installs its peers under target/, and runs the benchmarks. It needs Python 3 and GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release
[ -x target/peers/bin/python ] || python3 -m venv target/peers
target/peers/bin/pip install --quiet numpy pandas pyarrow anndata scikit-learn zadu openTSNE matplotlib
exec target/peers/bin/python benches/run.py "$@"
