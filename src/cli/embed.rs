//! `embed`.

use super::arguments::EmbedArguments;
use super::score::load;
use super::terminal::{note, print, print_json, watched};
use crate::embed::{Embedder, Method, Start, principal_scores};
use crate::error::{Error, Result};
use crate::export::{embedding_json, write_atomically, write_layout};
use crate::measure::Parameters;
use crate::words::{brief, duration, significant};

pub fn embed(arguments: &EmbedArguments) -> Result<()> {
    let objective = &arguments.parameters.objective;
    if !objective.are_given() {
        return Err(Error::parameter(
            "method",
            "is needed, such as --method tsne; or give the parts with --cost, --kernel and --norm",
        ));
    }
    let parameters = arguments.parameters.over(Parameters::default())?;
    let named_start = match arguments.init.to_string_lossy().to_lowercase().as_str() {
        "pca" => Some(Start::Pca),
        "spca" => Some(Start::ScaledPca),
        "random" => Some(Start::Random),
        _ => None,
    };
    let files: Vec<_> =
        std::iter::once(&arguments.data).chain(named_start.is_none().then_some(&arguments.init)).cloned().collect();
    let dataset = load(&files, &arguments.input, [arguments.output.as_path()])?;

    let (layout, embedding) = if objective.method == Some(Method::Pca) {
        (watched(|progress| principal_scores(&dataset.data, progress))?, None)
    } else {
        let start = named_start.unwrap_or_else(|| Start::Given(dataset.projections[0].clone()));
        let embedder = Embedder { parameters, start, seed: arguments.seed, movable: None };
        note(format_args!("this should take about {}", duration(embedder.expected_time(&dataset.data)?)));
        let embedding = watched(|progress| embedder.run(&dataset.data, progress))?;
        (embedding.layout.clone(), Some(embedding))
    };
    write_atomically(&arguments.output, |out| write_layout(&dataset, layout.view(), out))?;
    match embedding {
        _ if arguments.json => print_json(&embedding_json(embedding.as_ref())),
        None => Ok(()),
        Some(embedding) => {
            let radius =
                embedding.cca_radius.map(|radius| format!(", at the radius {}", brief(radius))).unwrap_or_default();
            let fitted = embedding
                .fitted_kernel
                .map(|kernel| format!("; {} with its fitted {}", significant(kernel.cost, 6), kernel.name))
                .unwrap_or_default();
            print(format!(
                "cost {} after {} steps{radius}{fitted}\n",
                significant(embedding.cost, 6),
                embedding.iterations
            ))
        }
    }
}
