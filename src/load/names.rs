//! What the name of a column or array says about it.

/// `PC_12` gives `pc`, and `7` gives an empty stem. `None` if the name does not end in a number.
pub fn stem(name: &str) -> Option<String> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.len() < name.len()).then(|| stem.trim_end_matches(['_', '-', '.', ' ']).to_lowercase())
}

/// The name's words in lower case, split at punctuation and at camelCase.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        if letter.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(String::from).collect()
}

fn is_among(word: Option<&String>, list: &str) -> bool {
    word.is_some_and(|word| list.split(' ').any(|listed| listed == word || word.strip_suffix('s') == Some(listed)))
}

/// The unnamed index of pandas and R, also after it was read and saved again.
pub fn is_index(name: &str) -> bool {
    name.is_empty()
        || ["Unnamed: ", "__index_level_", "...", "level_"].iter().any(|start| name.starts_with(start))
        || name == "index"
        || name == "_index"
}

pub fn is_id(name: &str) -> bool {
    let words = words(name);
    let whole =
        "id idx index barcode cellid cell rowname rowid row name key uuid obsname cellname samplename filename no nr";
    is_index(name)
        || is_among(Some(&words.concat()), whole)
        || (is_among(words.last(), "id barcode uuid") && class_likeness(name).is_none())
}

/// `Some` for a name like a label's: 0 for a class, 1 for a cluster and 2 for another grouping.
pub fn class_likeness(name: &str) -> Option<u8> {
    let mut words = words(name);
    words.retain(|word| word.chars().any(char::is_alphabetic));
    if words.len() > 1 && is_among(words.last(), "id idx index name code number num") {
        words.pop();
    }
    if is_among(words.last(), "label class classe target celltype annotation species digit category diagnosis")
        || words.ends_with(&["cell".into(), "type".into()])
    {
        Some(0)
    } else if is_among(words.last(), "cluster clustering kmeans")
        || is_among(words.first(), "leiden louvain")
        || words.contains(&"snn".into())
    {
        Some(1)
    } else {
        (is_among(words.last(), "ident batch donor")
            || is_among(Some(&words.concat()), "group type condition split fold topic outcome"))
        .then_some(2)
    }
}

/// Whether the name is that of a method that draws a plot.
pub fn is_layout(name: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_', '.', ' '], "");
    ["umap", "tsne", "phate", "pacmap", "trimap", "isomap", "densmap", "drawgraph", "projection", "layout"]
        .iter()
        .any(|method| name.contains(method))
        || ["mds", "map", "proj", "coord", "coords"].contains(&name.as_str())
}

/// Whether numbered columns with this stem are a latent space, beside which other numbers are not features.
pub fn is_latent(stem: &str) -> bool {
    is_among(words(stem).last(), "pc pca dim emb embed embedding latent harmony lsi svd scvi ica comp component")
}

/// The projection that a coordinate column belongs to: `UMAP-1` and `umap_x` give `umap`, and `x` gives an empty name.
pub fn axis_group(name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    let lettered = lower
        .strip_suffix(['x', 'y', 'z'])
        .filter(|rest| rest.is_empty() || rest.ends_with(['_', '-', '.', ' ']) || is_layout(rest));
    lettered.map(|rest| rest.trim_end_matches(['_', '-', '.', ' ']).to_owned()).or_else(|| stem(name))
}

/// `X_umap` and `umap` give `UMAP`.
pub fn projection_title(name: &str) -> String {
    let name = name.strip_prefix("X_").or(name.strip_prefix("x_")).unwrap_or(name);
    match name.to_lowercase().as_str() {
        "tsne" | "t-sne" => "t-SNE".into(),
        "pc" => "PCA".into(),
        "umap" | "pca" | "mds" | "phate" => name.to_uppercase(),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_apart() {
        assert!(["", "Barcode", "cell_id", "sampleID", "Unnamed: 0"].into_iter().all(is_id));
        assert!(!["cluster_id", "acid", "width"].into_iter().any(is_id));
        let likeness =
            ["bulk_labels", "CellType", "leiden_0.5", "cluster_id", "orig.ident", "petal width"].map(class_likeness);
        assert_eq!(likeness, [Some(0), Some(0), Some(1), Some(1), Some(2), None]);
        assert!(
            ["umap_1", "UMAP-1", "UMAP.2", "UMAP1", "umap_x"].iter().all(|name| axis_group(name).unwrap() == "umap")
        );
        assert_eq!(axis_group("density"), None);
    }
}
