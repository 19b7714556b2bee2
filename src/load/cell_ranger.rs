//! The `analysis` folder that Cell Ranger writes.

use std::path::{Path, PathBuf};

use super::{File, Purpose};
use crate::error::{Result, refuse};

/// The files of the folder, which may also be the `outs` folder above it.
pub fn files_in(folder: &Path) -> Result<Vec<File>> {
    let analysis =
        ["outs/analysis", "analysis"].map(|within| folder.join(within)).into_iter().find(|path| path.is_dir());
    let analysis = analysis.as_deref().unwrap_or(folder);
    let found = |kind: &str, name: &str, purpose: Purpose| {
        let runs = std::fs::read_dir(analysis.join(kind)).into_iter().flatten().flatten();
        let names = [name.to_owned(), format!("{name}.gz")];
        let mut paths: Vec<PathBuf> =
            runs.filter_map(|run| names.iter().map(|name| run.path().join(name)).find(|path| path.is_file())).collect();
        // Gene expression comes before the other libraries, and graph clusters before k-means.
        paths.sort_by_key(|path| {
            (["antibody", "kmeans"].map(|later| run_of(path).is_some_and(|run| run.contains(later))), path.clone())
        });
        paths.into_iter().map(move |path| File { path, part: None, purpose: Some(purpose) })
    };
    let Some(data) = found("pca", "projection.csv", Purpose::Data).next() else {
        refuse!(
            "{}: a folder must be Cell Ranger's analysis folder, with pca/*/projection.csv; otherwise open the files in it",
            folder.display()
        );
    };
    let projections = ["umap", "tsne"].into_iter().flat_map(|kind| found(kind, "projection.csv", Purpose::Projection));
    Ok(std::iter::once(data).chain(projections).chain(found("clustering", "clusters.csv", Purpose::Labels)).collect())
}

fn run_of(path: &Path) -> Option<&str> {
    path.parent()?.file_name()?.to_str().map(|run| run.trim_start_matches("gene_expression_"))
}

/// Every file has one of two names, so its folders name it.
pub fn name_of(path: &Path) -> Option<String> {
    let (run, kind) = (run_of(path)?, path.parent()?.parent()?.file_name()?.to_str()?);
    match (path.file_name()?.to_str()?.trim_end_matches(".gz"), kind) {
        ("projection.csv", "pca" | "umap" | "tsne") if run.starts_with(|c: char| c.is_ascii_digit()) => {
            Some(kind.into())
        }
        ("projection.csv", "pca" | "umap" | "tsne") => Some(format!("{kind} {run}")),
        ("clusters.csv", "clustering") => Some(run.into()),
        _ => None,
    }
}
