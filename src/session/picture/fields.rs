//! From a colouring to each point's value.

use std::sync::Arc;

use super::{Inputs, Picture};
use crate::data::Projection;
use crate::estimate::{Accuracy, Weighted};
use crate::measure::{Better, Measure, Pass, PerPoint, Score};
use crate::scene::Caveat;
use crate::session::document::{Colouring, Document};
use crate::session::results::{Cell, Freshness};
use crate::shared::Shared;
use crate::words::{brief, counted};

/// A value per point of one projection, with what its legend must say of them.
#[derive(Default)]
pub(super) struct Field {
    /// One set of values, two for the two-way map, or none.
    pub values: Vec<Weighted>,
    /// Some points are not scored yet.
    pub is_pending: bool,
    pub caveat: Option<Caveat>,
    pub notes: Vec<String>,
    pub details: Vec<String>,
}

impl Field {
    fn of(values: Shared<[f64]>) -> Self {
        Self { values: vec![values.into()], ..Self::default() }
    }

    pub fn blank(reason: impl Into<String>) -> Self {
        Self { caveat: Some(Caveat::Blank(reason.into())), ..Self::default() }
    }
}

impl Picture {
    pub(super) fn field(&mut self, inputs: Inputs, projection: &Arc<Projection>, colouring: &Colouring) -> Field {
        if let Colouring::Gene(name) = colouring {
            return gene(inputs, name);
        }
        if *colouring == Colouring::Stability {
            return stability(inputs, projection);
        }
        let Some(measure) = colouring.measure() else {
            return self.column(inputs.document, colouring).map(Field::of).unwrap_or_default();
        };
        if let Colouring::Difference { other, .. } = colouring {
            let Some(other) = inputs.document.projection(other) else { return Field::default() };
            return self.difference(inputs, [projection, other], measure);
        }
        let cell = inputs.results.score(projection, measure);
        let sketched = self.sketched_cca(inputs, projection, measure);
        match (cell, sketched) {
            (Some(cell), _) if cell.freshness != Freshness::Stale && cell.accuracy.sampled_rows().is_none() => {
                scored(inputs.document, colouring, measure, cell)
            }
            (_, Some(values)) => Field { caveat: Some(Caveat::Rough), ..Field::of(values) },
            (Some(cell), None) => scored(inputs.document, colouring, measure, cell),
            (None, None) if inputs.results.is_halted() => Field::blank("not computed"),
            (None, None) => Field::blank("computing…"),
        }
    }

    /// The values of a column or a feature.
    fn column(&mut self, document: &Document, colouring: &Colouring) -> Option<Shared<[f64]>> {
        let dataset = &document.dataset;
        match colouring {
            Colouring::Column(name) => {
                let column = dataset.numbers.iter().find(|column| column.name == *name)?;
                Some(self.columns.get(colouring.clone(), |_| Shared(column.values.iter().copied().collect())))
            }
            Colouring::Feature(name) => {
                let feature = dataset.feature_names.iter().position(|own| own == name)?;
                Some(self.columns.get(colouring.clone(), |_| Shared(dataset.features.column(feature).collect())))
            }
            _ => None,
        }
    }

    /// Positive where the first projection is the worse.
    fn difference(&mut self, inputs: Inputs, projections: [&Arc<Projection>; 2], measure: &Measure) -> Field {
        let own = Colouring::Measure(measure.id.into());
        let [here, there] = projections.map(|projection| self.field(inputs, projection, &own));
        let Some(first) = here.values.first() else { return here };
        let Some(second) = there.values.first() else { return there };
        let key = ([first.values.clone(), second.values.clone()], measure.better == Better::Lower);
        let values = self.differences.get(key, |([first, second], is_cost)| {
            let sign = if *is_cost { 1.0 } else { -1.0 };
            Shared(first.iter().zip(second.iter()).map(|(first, second)| sign * (first - second)).collect())
        });
        // A difference is known for no more points than either side has.
        let lags = second.slots() < first.slots();
        let weighted = if lags { second } else { first }.replaced(values);
        let is_stale = there.caveat == Some(Caveat::Stale);
        let follows_there = is_stale || (lags && here.caveat != Some(Caveat::Stale));
        Field {
            values: vec![weighted],
            is_pending: here.is_pending || there.is_pending,
            caveat: if follows_there { there.caveat } else { here.caveat.or(there.caveat) },
            ..Field::default()
        }
    }

    fn sketched_cca(
        &mut self,
        inputs: Inputs,
        projection: &Arc<Projection>,
        measure: &Measure,
    ) -> Option<Shared<[f64]>> {
        let sketch = inputs.results.cca_sketch(projection)?;
        let setting = inputs.document.setting(projection).ok()?;
        let pass @ Pass::Cca { kernel, radius } = measure.pass(&setting).ok()?.ok()? else { return None };
        self.sketched.get((projection.clone(), pass, inputs.document.choices.fitted), |(.., fitted)| {
            let score = measure.read(&sketch.cca(kernel, radius), setting.parameters.nerv_lambda).ok()?;
            score.at(*fitted).points.clone().map(Shared)
        })
    }
}

fn gene(inputs: Inputs, name: &str) -> Field {
    let Some((matrix, gene)) = inputs.document.locate_gene(name) else { return Field::default() };
    let content = &inputs.results.content;
    match content.values(matrix, gene) {
        Some(values) => Field {
            notes: vec![format!("expression, from matrix {}", matrix.description())],
            ..Field::of(values.clone())
        },
        None if content.is_reading() => Field::blank("reading…"),
        None => Field::blank("it could not be read"),
    }
}

fn stability(inputs: Inputs, projection: &Projection) -> Field {
    let trial = inputs.tuner.and_then(|tuner| tuner.trial_of(projection));
    let Some(shares) = trial.and_then(|trial| trial.stability.clone()) else {
        return Field::blank("known for layouts that a search ran with several seeds");
    };
    let about = "The share of a point's drawn neighbours that it also has when the method is run with another seed.";
    Field { details: vec![about.into()], ..Field::of(Shared(shares)) }
}

fn scored(document: &Document, colouring: &Colouring, measure: &Measure, cell: &Cell) -> Field {
    let score = match &cell.outcome {
        Ok(score) => score,
        Err(reason) => return Field::blank(format!("undefined: {reason}")),
    };
    let reading = score.at(document.choices.fitted);
    let part = |name: &str| reading.weighted(Some(name)).or(score.given.weighted(Some(name)));
    let values = match colouring {
        Colouring::Recall => vec![part("recall")],
        Colouring::Precision => vec![part("precision")],
        Colouring::Sigma => vec![part("sigma")],
        Colouring::TwoWay => vec![part("recall"), part("precision")],
        _ => vec![reading.weighted(None)],
    };
    let Some(values) = values.into_iter().collect() else { return Field::blank("it has no value per point") };
    let caveat = match cell.accuracy {
        _ if cell.freshness == Freshness::Stale => Some(Caveat::Stale),
        Accuracy::Sampled { rows } => {
            Some(Caveat::Partial(reading.points_so_far().unwrap_or(rows) as f64 / document.points() as f64))
        }
        Accuracy::Approximate if cell.freshness == Freshness::Partial => Some(Caveat::Quick),
        Accuracy::Approximate => Some(Caveat::SomePairs),
        Accuracy::Exact => None,
    };
    let mut notes = Vec::new();
    let left_out = left_out(document, measure, score);
    if left_out > 0 {
        notes.push(format!("hollow: {} left out", counted(left_out, "point")));
    }
    let details = if *colouring == Colouring::Sigma {
        vec!["It is in the data's units.".into()]
    } else {
        details(document, measure, score)
    };
    Field { values, is_pending: cell.accuracy.sampled_rows().is_some(), caveat, notes, details }
}

/// The number of points that the measure gives no value.
fn left_out(document: &Document, measure: &Measure, score: &Score) -> usize {
    if let Some(part) = score.given.part("left_out") {
        return part.value as usize;
    }
    document.labels().filter(|_| measure.question.needs_labels()).map_or(0, |labels| labels.missing())
}

fn details(document: &Document, measure: &Measure, score: &Score) -> Vec<String> {
    let relation = match measure.per_point {
        PerPoint::Sum => "The points' values add up to the total.",
        PerPoint::Mean => "The points' values average to the total.",
        PerPoint::Share => "The points' values are shares that add up to 1.",
        PerPoint::LogRatio | PerPoint::None => "Each value is ln(drawn radius ÷ true radius), centred.",
    };
    let mut details = vec![measure.about.to_owned(), relation.into()];
    match &score.fitted {
        Some(fitted) if document.choices.fitted => {
            details.push(format!("The plot is scaled × {} to suit the measure.", brief(fitted.scale)));
        }
        Some(_) => details.push("The plot is at the scale as given.".into()),
        None => {}
    }
    details
}
