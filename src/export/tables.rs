//! Comma-separated tables with a row per point.

use std::borrow::Cow;
use std::io::{Result, Write};

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::Board;
use crate::data::Dataset;

/// A spreadsheet would run a cell that starts like a formula, so such text gets the apostrophe that marks it as text.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

enum Cells<'a> {
    Text(Box<dyn Fn(usize) -> String + Sync + 'a>),
    Numbers(ndarray::ArrayView1<'a, f64>),
}

/// Numbers are written so that they read back exactly. NaN is an empty cell.
fn write_table(columns: &[(String, Cells)], points: &[u32], delimiter: u8, out: &mut dyn Write) -> Result<()> {
    let writer = || csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let finished = |writer: csv::Writer<Vec<u8>>| writer.into_inner().map_err(|error| error.into_error());
    let mut header = writer();
    header.write_record(columns.iter().map(|column| inert(&column.0).into_owned()))?;
    out.write_all(&finished(header)?)?;
    let block = |points: &[u32]| {
        let (mut writer, mut number) = (writer(), Vec::new());
        for &point in points {
            for (_, cells) in columns {
                match cells {
                    Cells::Text(text) => writer.write_field(&*inert(&text(point as usize)))?,
                    Cells::Numbers(values) => {
                        number.clear();
                        if values[point as usize].is_finite() {
                            serde_json::to_writer(&mut number, &values[point as usize])?;
                        }
                        writer.write_field(&number)?;
                    }
                }
            }
            writer.write_record(None::<&[u8]>)?;
        }
        finished(writer)
    };
    for batch in points.chunks(1 << 16) {
        batch
            .par_chunks(1024)
            .map(block)
            .collect::<Result<Vec<_>>>()?
            .iter()
            .try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}

fn ids(dataset: &Dataset) -> (String, Cells<'_>) {
    ("id".into(), Cells::Text(Box::new(|point| dataset.id(point))))
}

fn score_columns(board: &Board) -> Vec<(String, Cells<'_>)> {
    let mut columns = Vec::new();
    for (projection, outcomes) in &board.rows {
        let prefix = if board.rows.len() > 1 { format!("{projection}_") } else { String::new() };
        for (measure, score) in board.measures.iter().zip(outcomes) {
            let Ok(score) = score else {
                let blank = (format!("{prefix}{}", measure.id), Cells::Text(Box::new(|_| String::new())));
                columns.extend((measure.per_point != crate::measure::PerPoint::None).then_some(blank));
                continue;
            };
            for (suffix, reading) in
                std::iter::once(("", &score.given)).chain(score.fitted.as_ref().map(|fitted| ("_fitted", fitted)))
            {
                let parts = reading.parts.iter().map(|part| {
                    (
                        if part.name == "sigma" { part.name.into() } else { format!("{}_{}", measure.id, part.name) },
                        &part.points,
                    )
                });
                for (name, points) in std::iter::once((measure.id.to_owned(), &reading.points)).chain(parts) {
                    columns.extend(
                        points
                            .as_deref()
                            .map(|points| (format!("{prefix}{name}{suffix}"), Cells::Numbers(points.into()))),
                    );
                }
            }
        }
    }
    columns
}

/// Every point's id and scores.
pub fn write_points(dataset: &Dataset, board: &Board, out: &mut dyn Write) -> Result<()> {
    let columns: Vec<_> = std::iter::once(ids(dataset)).chain(score_columns(board)).collect();
    write_table(&columns, &crate::pairs::every_point(dataset.data.points()), b',', out)
}

/// Some points' ids, labels, other columns and scores.
pub fn write_rows(dataset: &Dataset, board: &Board, points: &[u32], delimiter: u8, out: &mut dyn Write) -> Result<()> {
    let labels = dataset
        .labels
        .iter()
        .map(|labels| (labels.name().to_owned(), Cells::Text(Box::new(|point| labels.text_of(point).to_owned()))));
    let numbers = dataset.numbers.iter().map(|column| (column.name.clone(), Cells::Numbers(column.values[..].into())));
    let columns: Vec<_> =
        std::iter::once(ids(dataset)).chain(labels).chain(numbers).chain(score_columns(board)).collect();
    write_table(&columns, points, delimiter, out)
}

/// The id where the data has one, then x and y. Where rows were left out, their numbers stand in for ids.
pub fn write_layout(dataset: &Dataset, layout: ArrayView2<f64>, out: &mut dyn Write) -> Result<()> {
    let id = (dataset.ids.is_some() || dataset.file_rows.is_some()).then(|| ids(dataset));
    let axes =
        ["x", "y", "z"].into_iter().zip(layout.columns()).map(|(name, axis)| (name.to_owned(), Cells::Numbers(axis)));
    write_table(&id.into_iter().chain(axes).collect::<Vec<_>>(), &crate::pairs::every_point(layout.nrows()), b',', out)
}
