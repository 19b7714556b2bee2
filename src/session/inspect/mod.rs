//! Results beyond the scores. Each is computed in the background, only while it is wanted, from inputs that it is
//! stored under.

mod classes;
mod found;
mod lens;
mod retrieval;
mod selection;
mod shepard;
mod worst;

use std::sync::Arc;

pub use classes::{ClassMatrix, ClassRow};
pub use found::Found;
pub use lens::Lens;
pub use selection::{Comparison, Summary};
pub use shepard::{CELLS, Shepard};

use super::{Colouring, Freshness, Session, Tab};
use crate::data::{Data, Labels, Projection};
use crate::job::{Activity, Derived};
use crate::measure::{Curves, Measure, PairSketch, Parameters, Pass, Reading, Records, Request, Tally, Weighted};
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
    worst: Derived<(About, worst::Input), Ranking>,
    pub(super) curves: Derived<(Arc<Projection>, Shared<Tally>), Curves>,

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

    fn records_so_far(&self, projection: &Arc<Projection>) -> Option<Shared<Records>> {
        self.scores.records(&self.neighbours_request(projection)?).cloned()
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
                worst.map(|(values, better)| (about, (ranking, values, better))),
                waker,
                |(_, (_, values, better)), _| Ok(worst::worst_of(values, *better)),
            ),
            results.curves.want(curves, waker, |(_, tally), _| Ok(Curves::read(tally))),
            results.retrieval.want(retrieval, waker, |(_, records), _| Ok(retrieval::retrieval_curve(records))),
            results
                .sketches
                .want(sketches, waker, |(data, projection), progress| PairSketch::new(data, projection, progress)),
        ];
        self.failures.extend(failures.into_iter().flatten());
    }
}
