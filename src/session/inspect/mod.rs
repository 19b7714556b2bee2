//! Results beyond the scores. Each is computed in the background, only while it is wanted, from inputs that it is
//! stored under.

mod classes;
mod found;
mod lens;
mod selection;
mod shepard;

use std::sync::Arc;

pub use classes::{ClassMatrix, ClassRow};
pub use found::Found;
pub use lens::Lens;
pub use selection::{Comparison, Summary};
pub use shepard::{CELLS, Shepard};

use super::{Colouring, Freshness, Session, Tab};
use crate::data::{Data, Projection};
use crate::job::{Activity, Derived};
use crate::measure::{Better, Curves, Measure, PairSketch, Pass, Reading, Records, Request};
use crate::scene::Place;
use crate::shared::Shared;

/// Below this the exact CCA is quick enough, and above it the sketch is too large.
const SKETCHED_POINTS: std::ops::Range<usize> = 12_000..300_000;

/// Points and their values, worst first.
type Ranking = Vec<(u32, f64)>;

#[derive(Default)]
pub struct Results {
    found: Derived<found::Input, Found>,
    pub lens: Derived<lens::Input, Lens>,
    pub summary: Derived<selection::Input, Summary>,
    pub comparisons: Derived<selection::Scored, Vec<Comparison>>,
    pub shepard: Derived<shepard::Input, Shepard>,
    pub class_rows: Derived<classes::Input, Vec<ClassRow>>,
    pub matrix: Derived<(Shared<Records>, Shared<crate::data::Labels>), ClassMatrix>,
    pub worst: Derived<(Shared<[f64]>, Better), Ranking>,
    pub(super) curves: Derived<Shared<Records>, Curves>,
    /// Mean recall and precision as the drawn neighbourhood grows.
    pub(super) retrieval: Derived<Shared<Records>, Vec<Place>>,
    pub(super) sketches: Derived<(Shared<Data>, Arc<Projection>), PairSketch>,
}

impl Results {
    pub(super) fn activities(&self) -> impl Iterator<Item = Activity> {
        let of_points = self
            .found
            .activities()
            .chain(self.lens.activities())
            .chain(self.summary.activities())
            .chain(self.comparisons.activities());
        let of_tables = self.class_rows.activities().chain(self.matrix.activities()).chain(self.worst.activities());
        of_points
            .chain(of_tables)
            .chain(self.shepard.activities())
            .chain(self.curves.activities())
            .chain(self.retrieval.activities())
            .chain(self.sketches.activities())
    }
}

impl Session {
    /// The active projection's findings.
    pub fn findings(&self) -> Option<&Arc<Found>> {
        self.findings_of(self.active())
    }

    pub(super) fn findings_of(&self, projection: &Arc<Projection>) -> Option<&Arc<Found>> {
        self.results.found.find(|input| input.projection == *projection)
    }

    /// A reading for the current settings, at the scale that the user chose.
    pub fn reading(&self, projection: &Projection, id: &str) -> Option<&Reading> {
        let cell = self.score(projection, Measure::known(id)).filter(|cell| cell.freshness != Freshness::Stale)?;
        Some(cell.outcome.as_ref().ok()?.at(self.document.fitted))
    }

    /// NeRV's recall or precision cost at each point of the active projection.
    pub(super) fn nerv_part(&self, part: &str) -> Option<Shared<[f64]>> {
        self.reading(self.active(), "nerv")?.part(part)?.points.clone().map(Shared)
    }

    /// What the list of worst points is ranked by: the colouring, where that is a measure, and otherwise NeRV.
    pub fn ranking(&self) -> Colouring {
        match &self.document.colouring {
            own @ (Colouring::Recall | Colouring::Precision) => own.clone(),
            Colouring::Measure(id) if id != "density-preservation" => Colouring::Measure(id.clone()),
            _ => Colouring::Measure("nerv".into()),
        }
    }

    fn ranked_values(&self) -> Option<(Shared<[f64]>, Better)> {
        match self.ranking() {
            Colouring::Recall => Some((self.nerv_part("recall")?, Better::Lower)),
            Colouring::Precision => Some((self.nerv_part("precision")?, Better::Lower)),
            other => other.measure().and_then(|measure| {
                Some((Shared(self.reading(self.active(), measure.id)?.points.clone()?), measure.better))
            }),
        }
    }

    pub(super) fn complete_records(&self, request: Option<Request>) -> Option<Shared<Records>> {
        self.scores.records(&request?).filter(|records| records.is_complete()).cloned()
    }

    pub(super) fn records_so_far(&self, projection: &Arc<Projection>) -> Option<Shared<Records>> {
        self.scores.records(&self.neighbours_request(projection)?).cloned()
    }

    pub(super) fn order_records(&self, projection: &Arc<Projection>) -> Option<Shared<Records>> {
        self.complete_records(Some(Request { projection: projection.clone(), pass: Pass::Order }))
    }

    pub(super) fn refresh_results(&mut self) {
        let (active, data, selection) =
            (self.active().clone(), Shared(self.dataset.data.clone()), self.document.selection.clone());
        let (labels, selected) =
            (self.labels().cloned().map(Shared), !selection.is_empty() && !self.attention.figure_only);
        let finding_request = |projection: &Arc<Projection>| Request {
            projection: projection.clone(),
            pass: crate::findings::pass(self.points()),
        };
        let found = |projection: &Arc<Projection>| {
            let records = self.complete_records(Some(finding_request(projection)));
            let previewed = self.points() > 2 * found::PREVIEW_POINTS && !self.attention.figure_only;
            (self.wants_findings() && (records.is_some() || previewed)).then(|| found::Input {
                data: data.clone(),
                projection: projection.clone(),
                records,
            })
        };
        let found: Vec<_> = self.shown().filter_map(found).collect();
        let lens = self.attention.lens.zip(self.setting(&active).ok()).map(|(point, setting)| lens::Input {
            distances: self.distances.clone(),
            projections: self.shown().cloned().collect(),
            active: active.clone(),
            point,
            k: setting.k.min(100),
            perplexity: setting.perplexity,
            scale: self.reading(&active, "nerv").map_or(1.0, |reading| reading.scale),
        });
        let sides = self
            .attention
            .finding
            .and_then(|index| self.findings()?.findings.get(index))
            .map(|finding| [0, 1].map(|side| finding.sides[side].clone()));
        let records = self.scores.records(&finding_request(&active)).cloned();
        let summary = selected.then(|| selection::Input {
            dataset: self.dataset.clone(),
            labels: labels.clone(),
            selection: selection.clone(),
            sides,
            records,
        });
        let with_points =
            |measure: &'static Measure| Some((measure, Shared(self.reading(&active, measure.id)?.points.clone()?)));
        let scored =
            selected.then(|| (selection.clone(), self.measures().into_iter().filter_map(with_points).collect()));
        let shepard = self.wants_tab(Tab::Shepard).then(|| shepard::Input {
            data: data.clone(),
            projection: active.clone(),
            selection,
        });
        let class_rows = (|| {
            let sammon = self.reading(&active, "sammon")?.points.clone().map(Shared)?;
            Some((
                labels.clone().filter(|_| self.wants_tab(Tab::Classes))?,
                [self.nerv_part("recall")?, self.nerv_part("precision")?, sammon],
            ))
        })();
        let matrix = self.records_so_far(&active).zip(labels.filter(|_| self.wants_tab(Tab::Matrix)));
        let worst = self.ranked_values().filter(|_| self.wants_tab(Tab::WorstPoints));
        let curves: Vec<_> = self
            .shown()
            .filter(|_| self.wants_tab(Tab::Curves))
            .filter_map(|projection| self.order_records(projection))
            .collect();
        let retrieval: Vec<_> = self
            .shown()
            .filter(|_| self.wants_tab(Tab::Retrieval))
            .filter_map(|projection| self.records_so_far(projection))
            .collect();
        let by_cca = self.document.colourings().any(|colouring| *colouring == Colouring::Measure("cca".into()));
        let sketched = by_cca && SKETCHED_POINTS.contains(&self.points()) && !self.attention.figure_only;
        let sketches: Vec<_> =
            self.shown().filter(|_| sketched).map(|projection| (data.clone(), projection.clone())).collect();

        let (results, waker) = (&mut self.results, &self.waker);
        let failures = [
            results.found.want(found, waker, Found::new),
            results.lens.want(lens, waker, Lens::new),
            results.summary.want(summary, waker, |input, _| Ok(Summary::new(input))),
            results.comparisons.want(scored, waker, |input, _| Ok(selection::compare(input))),
            results.shepard.want(shepard, waker, |input, _| Ok(Shepard::new(input))),
            results.class_rows.want(class_rows, waker, |input, _| Ok(classes::rows(input))),
            results.matrix.want(matrix, waker, |(records, labels), _| Ok(ClassMatrix::new(records, labels))),
            results.worst.want(worst, waker, |(values, better), _| Ok(worst_of(values, *better))),
            results.curves.want(curves, waker, |records, _| Ok(Curves::read(records))),
            results.retrieval.want(retrieval, waker, |records, _| Ok(retrieval_curve(records))),
            results
                .sketches
                .want(sketches, waker, |(data, projection), progress| PairSketch::new(data, projection, progress)),
        ];
        self.failures.extend(failures.into_iter().flatten());
    }
}

fn worst_of(values: &[f64], better: Better) -> Vec<(u32, f64)> {
    const MOST: usize = 200;
    let mut ranked: Vec<(u32, f64)> = (0..).zip(values.iter().copied()).filter(|entry| !entry.1.is_nan()).collect();
    let worse_first = |a: &(u32, f64), b: &(u32, f64)| {
        if better == Better::Lower { b.1.total_cmp(&a.1) } else { a.1.total_cmp(&b.1) }.then(a.0.cmp(&b.0))
    };
    if ranked.len() > MOST {
        ranked.select_nth_unstable_by(MOST, worse_first);
        ranked.truncate(MOST);
    }
    ranked.sort_by(worse_first);
    ranked
}

/// The k true neighbours are what is sought, and the m nearest drawn ones are what is retrieved, for growing m.
fn retrieval_curve(records: &Records) -> Vec<Place> {
    let (mut found, mut rows) = (vec![0.0; records.points], 0.0);
    for (slot, row) in records.neighbours().enumerate() {
        row.drawn_ranks.iter().for_each(|&rank| found[rank as usize] += records.weight_of(slot));
        rows += records.weight_of(slot);
    }
    let (k, mut hits, mut next, mut curve) = (records.neighbours_in(0).in_data.len() as f64, 0.0, 1, Vec::new());
    for (retrieved, count) in found.iter().enumerate().skip(1) {
        hits += count / rows;
        if retrieved >= next || retrieved + 1 == found.len() {
            curve.push([hits / k, hits / retrieved as f64]);
            next = retrieved + retrieved.div_ceil(20);
        }
    }
    curve
}
