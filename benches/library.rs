//! The library's part of the wide benchmark. `benches/wide.py` runs it, and names the work.

use std::hint::black_box;
use std::time::Instant;

use clap::ValueEnum;
use tearline::{
    Dataset, Effort, Embedder, Examiner, File, Measure, Method, Options, Parameters, Progress, Projection, Purpose,
    Scorer,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [data, layout, labels, perplexity, works @ ..] = &arguments[..] else {
        println!("Run this through benches/run.sh wide.");
        return Ok(());
    };
    let files = [(data, Purpose::Data), (layout, Purpose::Projection), (labels, Purpose::Labels)];
    let dataset =
        Dataset::open(&files.map(|(path, role)| File::new(path, role)), Options::default(), &Progress::new())?;
    let parameters = Parameters { cca_lambda: Some(1.0), perplexity: Some(perplexity.parse()?), ..Default::default() };
    for work in works {
        let start = Instant::now();
        if run(work, &dataset, parameters)? {
            println!("timed {work} {}", start.elapsed().as_secs_f64());
        }
    }
    Ok(())
}

/// Returns whether the library has that kind of work.
fn run(work: &str, dataset: &Dataset, mut parameters: Parameters) -> Result<bool> {
    let data = &dataset.data;
    let layout = &*dataset.projections[0];
    let progress = Progress::new();
    let (kind, what) = work.split_once(':').unwrap_or((work, ""));
    parameters.objective =
        Method::from_str(what, true).ok().and_then(Method::objective).unwrap_or(parameters.objective);
    let scorer = Scorer::new(data).labels(&*dataset.labels[0]).parameters(parameters);
    match (kind, what) {
        ("read", path) => {
            black_box(Dataset::open(&[File::new(path, None)], Options::default(), &progress)?);
        }
        ("quick", "findings") => {
            black_box(Examiner::new(data).effort(Effort::Quick).findings(layout, &progress)?);
        }
        ("quick", "gap") => {
            let across = layout.to_array().column(0).to_owned();
            let middle = across.mean().unwrap_or_default();
            let (left, right): (Vec<u32>, Vec<u32>) =
                (0..across.len() as u32).partition(|&point| across[point as usize] < middle);
            let pieces = Examiner::new(data).effort(Effort::Quick).pieces(&progress)?;
            black_box(pieces.compare([&left, &right], &progress)?);
        }
        ("score" | "quick", ids) => {
            let measures = ids.split(',').map(Measure::named).collect::<tearline::Result<Vec<_>>>()?;
            let effort = if kind == "quick" { Effort::Quick } else { Effort::Exact };
            black_box(scorer.effort(effort).score_all(&[layout], &measures)?);
        }
        ("tune", _) => {
            black_box(tearline::tune(data, Some(layout), &progress, |_| {})?);
        }
        ("objective", _) => {
            black_box(&scorer.score(layout, "objective")?);
        }
        ("findings", _) => {
            black_box(tearline::find(data, layout, &progress)?);
        }
        ("chart", "rnx") => {
            black_box(scorer.curves(layout)?);
        }
        ("embed", "pca") => {
            black_box(Projection::pca(data, &progress)?);
        }
        ("embed", _) => {
            black_box(Embedder { parameters, ..Embedder::default() }.run(data, &progress)?);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
