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
use crate::data::{Data, Labels, Projection};
use crate::job::{Activity, Derived};
use crate::measure::{
    Better, Curves, Measure, PairSketch, Parameters, Pass, Reading, Records, Request, Tally, Weighted,
};
use crate::scene::Place;
use crate::shared::Shared;

/// Below this the exact CCA is quick enough, and above it the sketch is too large.
const SKETCHED_POINTS: std::ops::Range<usize> = 12_000..300_000;

/// Points and their values, worst first.
type Ranking = Vec<(u32, f64)>;

/// What a result is about. While that stays the same, an earlier result stands in until more rows are taken in.
type About = (Arc<Projection>, Option<Shared<Labels>>, Parameters, bool);

#[derive(Default)]
pub struct Results {
    found: Derived<found::Input, Found>,
    previews: Derived<(Shared<Data>, Arc<Projection>), found::Preview>,
    pub lens: Derived<lens::Input, Lens>,
    summary: Derived<(About, selection::Input), Summary>,
    comparisons: Derived<(About, selection::Scored), Vec<Comparison>>,
    pub shepard: Derived<shepard::Input, Shepard>,
    class_rows: Derived<(About, classes::Input), Vec<ClassRow>>,
    matrix: Derived<(About, Shared<Records>, Shared<Labels>), ClassMatrix>,
    worst: Derived<(About, Colouring, Shared<[f64]>, Better), Ranking>,
    pub(super) curves: Derived<(Arc<Projection>, Shared<Tally>), Curves>,
    /// Mean recall and precision as the drawn neighbourhood grows.
    pub(super) retrieval: Derived<(Arc<Projection>, Shared<Records>), Vec<Place>>,
    pub(super) sketches: Derived<(Shared<Data>, Arc<Projection>), PairSketch>,
}

impl Results {
    pub(super) fn activities(&self) -> impl Iterator<Item = Activity> {
        let of_points = self
            .found
            .activities()
            .chain(self.previews.activities())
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
        Some(self.results.found.recent(|input| input.projection == *projection)?.1)
    }

    fn about(&self) -> About {
        // λ is left out, so that tables do not blink while it is dragged.
        let parameters = Parameters { nerv_lambda: 0.0, ..self.document.parameters };
        (self.active().clone(), self.labels().cloned().map(Shared), parameters, self.document.fitted)
    }

    pub fn summary(&self) -> Option<&Summary> {
        let (about, selection) = (self.about(), &self.document.selection);
        Some(self.results.summary.recent(|input| input.0 == about && input.1.selection == *selection)?.1)
    }

    pub fn comparisons(&self) -> &[Comparison] {
        let is_alike =
            |(about, input): &(About, selection::Scored)| *about == self.about() && input.0 == self.document.selection;
        self.results.comparisons.recent(is_alike).map_or(&[], |recent| recent.1)
    }

    pub fn class_rows(&self) -> Option<&[ClassRow]> {
        Some(self.results.class_rows.recent(|input| input.0 == self.about())?.1)
    }

    pub fn class_matrix(&self) -> Option<&ClassMatrix> {
        Some(self.results.matrix.recent(|input| input.0 == self.about())?.1)
    }

    pub fn worst_points(&self) -> Option<&[(u32, f64)]> {
        Some(self.results.worst.recent(|input| input.0 == self.about() && input.1 == self.ranking())?.1)
    }

    /// How many rows are behind a tab, if it is an estimate.
    pub fn rows_behind(&self, tab: Tab) -> Option<usize> {
        let measure = match tab {
            Tab::RecallPrecision | Tab::Classes => Measure::known("nerv"),
            Tab::WorstPoints => self.ranking().measure()?,
            Tab::Matrix | Tab::Retrieval => Measure::known("continuity"),
            Tab::Curves => return self.results.curves.recent(|input| input.0 == *self.active())?.1.sampled,
            Tab::Shepard | Tab::Scoreboard => return None,
        };
        let cell = self.score(self.active(), measure).filter(|cell| cell.freshness == Freshness::Partial)?;
        Some((cell.coverage * self.points() as f64).round() as usize)
    }

    /// A reading for the current settings, at the scale that the user chose.
    pub fn reading(&self, projection: &Projection, id: &str) -> Option<&Reading> {
        let cell = self.score(projection, Measure::known(id)).filter(|cell| cell.freshness != Freshness::Stale)?;
        Some(cell.outcome.as_ref().ok()?.at(self.document.fitted))
    }

    /// NeRV's recall or precision cost at each point of the active projection.
    pub(super) fn nerv_part(&self, part: &str) -> Option<Weighted> {
        self.reading(self.active(), "nerv")?.weighted(Some(part))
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
            Colouring::Recall => Some((self.nerv_part("recall")?.values, Better::Lower)),
            Colouring::Precision => Some((self.nerv_part("precision")?.values, Better::Lower)),
            other => other.measure().and_then(|measure| {
                Some((Shared(self.reading(self.active(), measure.id)?.points.clone()?), measure.better))
            }),
        }
    }

    fn records_so_far(&self, projection: &Arc<Projection>) -> Option<Shared<Records>> {
        self.scores.records(&self.neighbours_request(projection)?).cloned()
    }

    fn finding_records(&self, projection: &Arc<Projection>) -> Option<Shared<Records>> {
        let request = Request { projection: projection.clone(), pass: crate::findings::pass(self.points()) };
        self.scores.records(&request).cloned()
    }

    fn refresh_findings(&mut self) {
        let (data, before) = (Shared(self.dataset.data.clone()), self.findings().cloned());
        let wanted = self.shown().filter(|_| self.wants_findings());
        let wanted: Vec<_> = wanted.filter_map(|own| Some((own.clone(), self.finding_records(own)?))).collect();
        let input = |(projection, records): &(Arc<Projection>, Shared<Records>)| {
            let input = found::Input {
                data: data.clone(),
                projection: projection.clone(),
                records: records.clone(),
                preview: None,
            };
            if records.is_complete() {
                return Some(input);
            }
            let preview = Some(Shared(self.results.previews.find(|own| own.1 == *projection)?.clone()));
            // The list holds still until there is much to add, and while one of its findings is chosen.
            let holds =
                |shown: &&found::Input| self.attention.finding.is_some() || records.slots() < 2 * shown.records.slots();
            let shown = self.results.found.recent(|own| own.projection == *projection).map(|recent| recent.0);
            let pending = self.results.found.pending().find(|own| own.projection == *projection);
            Some(shown.filter(holds).or(pending).cloned().unwrap_or(found::Input { preview, ..input }))
        };
        let inputs: Vec<_> = wanted.iter().filter_map(input).collect();
        let unfinished = wanted.into_iter().filter(|own| !own.1.is_complete() && !self.attention.figure_only);
        let previews = unfinished.map(|(projection, _)| (data.clone(), projection));
        let may_run = |input: &_| !self.is_halted() || self.results.previews.find(|own| own == input).is_some();
        let previews: Vec<_> = previews.filter(may_run).collect();
        self.failures.extend(self.results.previews.want(previews, &self.waker, found::Preview::new));
        self.failures.extend(self.results.found.want(inputs, &self.waker, Found::new));
        if before.map(Shared) != self.findings().cloned().map(Shared) {
            self.attention.finding = None;
        }
    }

    pub(super) fn refresh_results(&mut self) {
        self.refresh_findings();
        let (active, data, selection) =
            (self.active().clone(), Shared(self.dataset.data.clone()), self.document.selection.clone());
        let (labels, selected) =
            (self.labels().cloned().map(Shared), !selection.is_empty() && !self.attention.figure_only);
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
        let records = self.finding_records(&active);
        let summary = selected.then(|| selection::Input {
            dataset: self.dataset.clone(),
            labels: labels.clone(),
            selection: selection.clone(),
            sides,
            records,
        });
        let with_points =
            |measure: &'static Measure| Some((measure, self.reading(&active, measure.id)?.weighted(None)?));
        let scored =
            selected.then(|| (selection.clone(), self.measures().into_iter().filter_map(with_points).collect()));
        let shepard = self.wants_tab(Tab::Shepard).then(|| shepard::Input {
            data: data.clone(),
            projection: active.clone(),
            selection,
        });
        let class_rows = (|| {
            let sammon = self.reading(&active, "sammon")?.weighted(None)?;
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
            .filter_map(|projection| {
                let records = self.scores.records(&Request { projection: projection.clone(), pass: Pass::Order })?;
                Some((projection.clone(), Shared(records.tally().clone())))
            })
            .collect();
        let retrieval: Vec<_> = self
            .shown()
            .filter(|_| self.wants_tab(Tab::Retrieval))
            .filter_map(|projection| Some((projection.clone(), self.records_so_far(projection)?)))
            .collect();
        let by_cca = self.document.colourings().any(|colouring| *colouring == Colouring::Measure("cca".into()));
        let sketched = by_cca && SKETCHED_POINTS.contains(&self.points()) && !self.attention.figure_only;
        let sketches: Vec<_> =
            self.shown().filter(|_| sketched).map(|projection| (data.clone(), projection.clone())).collect();

        let (about, ranking) = (self.about(), self.ranking());
        let (results, waker) = (&mut self.results, &self.waker);
        let failures = [
            results.lens.want(lens, waker, Lens::new),
            results
                .summary
                .want(summary.map(|input| (about.clone(), input)), waker, |input, _| Ok(Summary::new(&input.1))),
            results
                .comparisons
                .want(scored.map(|input| (about.clone(), input)), waker, |input, _| Ok(selection::compare(&input.1))),
            results.shepard.want(shepard, waker, |input, _| Ok(Shepard::new(input))),
            results
                .class_rows
                .want(class_rows.map(|input| (about.clone(), input)), waker, |input, _| Ok(classes::rows(&input.1))),
            results.matrix.want(
                matrix.map(|(records, labels)| (about.clone(), records, labels)),
                waker,
                |(_, records, labels), _| Ok(ClassMatrix::new(records, labels)),
            ),
            results.worst.want(
                worst.map(|(values, better)| (about, ranking, values, better)),
                waker,
                |(.., values, better), _| Ok(worst_of(values, *better)),
            ),
            results.curves.want(curves, waker, |(_, tally), _| Ok(Curves::read(tally))),
            results.retrieval.want(retrieval, waker, |(_, records), _| Ok(retrieval_curve(records))),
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
