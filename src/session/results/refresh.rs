//! From what the views need to the passes and the jobs that give it.

use std::sync::Arc;

use super::classes::{ClassCosts, ClassNeighbours};
use super::findings::FindingsInput;
use super::islands::{GapInput, IslandMap, IslandsInput};
use super::items::WantedItems;
use super::lens::{Lens, LensInput};
use super::retrieval::retrieval_curve;
use super::scores::{Course, WantedScore};
use super::search::SearchInput;
use super::selection::{ComparisonInput, Summary, SummaryInput};
use super::shepard::{Shepard, ShepardInput};
use super::source::SourceInput;
use super::state::{About, Results};
use super::words::Described;
use super::worst::RankingInput;
use crate::data::Projection;
use crate::error::Error;
use crate::estimate::Effort;
use crate::job::Derived;
use crate::measure::{Better, Curves, Measure, PairSketch, Pass, Records, Request, Undefined};
use crate::session::document::{Anchor, Colouring, Document};
use crate::session::needs::{Audience, Need};
use crate::shared::Shared;
use crate::store::Plan;

/// Below this the exact CCA is quick enough, and above it the sketch is too large.
const SKETCHED_POINTS: std::ops::Range<usize> = 12_000..300_000;
const MOST_LENS_NEIGHBOURS: usize = 100;

impl Results {
    /// Picks up finished work, cancels what is no longer needed and starts what is. Returns any new failures.
    pub fn refresh(
        &mut self,
        document: &Document,
        audience: Audience,
        needs: Vec<Need>,
        chosen_finding: Option<usize>,
    ) -> Vec<Error> {
        self.needs = needs;
        self.scores.course = Course::of(audience, self.analysis.data());
        self.scores.colouring = document.choices.colourings().filter_map(Colouring::measure).collect();
        self.about = About::of(document);
        self.selection = document.choices.selection.clone();
        self.ranking = document.choices.ranking();

        let mut failures = self.refresh_scores(document);
        failures.extend(self.refresh_source_checks(document));
        failures.extend(self.refresh_islands(document));
        failures.extend(self.refresh_findings());
        failures.extend(self.refresh_inspector(document));
        failures.extend(self.refresh_items(document, chosen_finding));
        let chosen_finding = self.findings().cloned().zip(chosen_finding);
        failures.extend(self.content.refresh(document, &self.needs, chosen_finding, &self.runner));
        failures.extend(self.refresh_tables(document));
        failures.extend(self.refresh_charts(document));
        if self.islands.pending().next().is_none() && self.findings.pending().next().is_none() {
            self.scores.go_on(&self.analysis, &self.runner);
        }
        failures
    }

    fn graph_request(&self, projection: &Arc<Projection>) -> Request {
        Request { projection: projection.clone(), pass: self.analysis.graph_pass() }
    }

    fn refresh_scores(&mut self, document: &Document) -> Vec<Error> {
        let has_graph = self.analysis.has_data_graph();
        let mut plan = Plan::default();
        let mut wanted = Vec::new();
        for need in &self.needs {
            let request = match need {
                Need::Score(projection, measure) => {
                    let step =
                        document.setting(projection).and_then(|setting| plan.add_score(projection, measure, &setting));
                    let step = step.unwrap_or_else(|error| Err(Undefined::new(error)));
                    wanted.push(WantedScore { projection: projection.clone(), measure, step });
                    None
                }
                Need::Findings(projection) | Need::Islands(projection) if !has_graph => {
                    Some(self.graph_request(projection))
                }
                Need::Gap if !has_graph => Some(self.graph_request(document.active())),
                Need::Selection => Some(self.graph_request(document.active())),
                Need::Curves(projection) => Some(Request { projection: projection.clone(), pass: Pass::Order }),
                Need::Retrieval(projection) => neighbours_request(document, projection),
                Need::ClassMatrix | Need::Mislabels => neighbours_request(document, document.active()),
                _ => None,
            };
            if let Some(request) = request {
                plan.add_pass(request);
            }
        }
        self.scores.follow(plan, &wanted, document.choices.parameters.nerv_lambda, &self.analysis, &self.runner)
    }

    fn refresh_source_checks(&mut self, document: &Document) -> Vec<Error> {
        let mut inputs = Vec::new();
        for need in &self.needs {
            if let Need::Findings(projection) | Need::Islands(projection) = need {
                let import = document.import.clone();
                inputs.push(SourceInput { import, dataset: document.dataset.clone(), projection: projection.clone() });
            }
        }
        self.source_checks.want(inputs, &self.runner, SourceInput::check)
    }

    /// The input to want of a result that stands on the data's graph: exact once that is known, and quick until then.
    /// One that is there stays, even if the store lets its graph go.
    fn at_best_effort<K, V>(&self, slot: &Derived<K, V>, at: impl Fn(Effort) -> K) -> Option<K>
    where
        K: PartialEq + Clone + Send + 'static,
        V: Send + 'static,
    {
        let is_there =
            |input: &K| slot.find(|known| known == input).is_some() || slot.pending().any(|own| own == input);
        let exact = at(Effort::Exact);
        if is_there(&exact) || self.analysis.has_data_graph() {
            return Some(exact);
        }
        Some(at(Effort::Quick))
            .filter(|quick| is_there(quick) || (self.scores.makes_way_for_findings() && !self.is_halted()))
    }

    fn refresh_islands(&mut self, document: &Document) -> Vec<Error> {
        let mut maps = Vec::new();
        for need in &self.needs {
            if let Need::Islands(projection) = need {
                maps.extend(self.at_best_effort(&self.islands, |effort| IslandsInput {
                    analysis: self.analysis.clone(),
                    projection: projection.clone(),
                    labels: self.about.labels.clone(),
                    has_company: document.projections().count() > 1,
                    effort,
                }));
            }
        }
        let groups = document.choices.compared_groups().filter(|_| self.is_needed(&Need::Gap));
        let gap = groups.and_then(|groups| {
            let projection = document.active();
            let at = |effort| GapInput {
                analysis: self.analysis.clone(),
                projection: projection.clone(),
                groups: groups.clone(),
                effort,
            };
            // Islands that are on show can be tested, even after the scoring was cancelled.
            let shown = self.islands.recent(|islands| islands.projection == *projection).filter(|_| self.is_halted());
            self.at_best_effort(&self.gap, at).or_else(|| Some(at(shown?.0.effort)))
        });

        let mut failures = self.islands.want(maps, &self.runner, IslandMap::new);
        failures.extend(self.gap.want(gap, &self.runner, GapInput::compare));
        failures
    }

    fn refresh_findings(&mut self) -> Vec<Error> {
        let mut inputs = Vec::new();
        for need in &self.needs {
            let Need::Findings(projection) = need else { continue };
            // Findings stand on the islands, which two jobs at once would find twice.
            if self.islands.pending().any(|islands| islands.projection == *projection) {
                let is_own = |input: &FindingsInput| input.projection == *projection;
                let shown = self.findings.recent(is_own).map(|(input, _)| input);
                inputs.extend(self.findings.pending().find(|input| is_own(input)).or(shown).cloned());
                continue;
            }
            inputs.extend(self.at_best_effort(&self.findings, |effort| FindingsInput {
                analysis: self.analysis.clone(),
                projection: projection.clone(),
                effort,
            }));
        }
        self.findings.want(inputs, &self.runner, FindingsInput::find)
    }

    fn refresh_inspector(&mut self, document: &Document) -> Vec<Error> {
        let active = document.active();
        let lens = self.needs.iter().find_map(|need| match *need {
            Need::Lens(point) => self.lens_input(document, point),
            _ => None,
        });
        let summary = self.input_if(Need::Selection, || {
            Some(SummaryInput {
                dataset: document.dataset.clone(),
                labels: self.about.labels.clone(),
                selection: self.selection.clone(),
                records: self.scores.records(&self.graph_request(active)),
            })
        });
        let comparisons = self.input_if(Need::Selection, || {
            let values = |measure: &'static Measure| Some((measure, self.reading(active, measure.id)?.weighted(None)?));
            let scores = document.measures().into_iter().filter_map(values).collect();
            Some(ComparisonInput { selection: self.selection.clone(), scores })
        });

        let runner = &self.runner;
        let mut failures = self.lens.want(lens, runner, Lens::new);
        failures.extend(self.summary.want(summary, runner, |(_, input), progress| Summary::new(input, progress)));
        failures.extend(self.comparisons.want(comparisons, runner, |(_, input), progress| input.compare(progress)));
        failures
    }

    fn lens_input(&self, document: &Document, point: u32) -> Option<LensInput> {
        let active = document.active();
        let setting = document.setting(active).ok()?;
        Some(LensInput {
            analysis: self.analysis.clone(),
            projections: document.shown().cloned().collect(),
            active: active.clone(),
            point,
            k: setting.k.min(MOST_LENS_NEIGHBOURS),
            perplexity: setting.perplexity,
            scale: self.reading(active, "nerv").map_or(1.0, |reading| reading.scale),
        })
    }

    fn refresh_items(&mut self, document: &Document, chosen_finding: Option<usize>) -> Vec<Error> {
        let mut wanted = WantedItems { corpus: document.dataset.content.corpus.clone(), ..WantedItems::default() };
        wanted.described.extend(self.described(chosen_finding));
        for annotation in &document.choices.annotations {
            if let Anchor::Finding(finding) = &annotation.anchor {
                wanted.described.push(Described::Pinned(finding.clone()));
            }
        }
        for need in &self.needs {
            match need {
                Need::Islands(projection) => {
                    wanted
                        .islands
                        .extend(self.islands(projection).map(|map| (projection.clone(), Shared(map.islands.clone()))));
                }
                Need::Gap => wanted.described.extend(document.choices.compared_groups().as_ref().map(Described::pair)),
                Need::Search(query) => {
                    wanted.search = Some(SearchInput { dataset: document.dataset.clone(), query: query.clone() });
                }
                Need::Neighbours(point) => {
                    // No chances are wanted, so a new scale starts nothing.
                    let input = self.lens_input(document, *point);
                    wanted.neighbours = input.map(|input| LensInput { perplexity: None, scale: 1.0, ..input });
                }
                _ => {}
            }
        }
        self.items.refresh(wanted, &self.runner)
    }

    fn refresh_tables(&mut self, document: &Document) -> Vec<Error> {
        let active = document.active();
        let class_rows = self.input_if(Need::ClassRows, || {
            Some(ClassCosts {
                labels: self.about.labels.clone()?,
                recall: self.nerv_part("recall")?,
                precision: self.nerv_part("precision")?,
                sammon: self.reading(active, "sammon")?.weighted(None)?,
            })
        });
        let class_neighbours = || {
            Some(ClassNeighbours {
                data: Shared(document.dataset.data.clone()),
                projection: active.clone(),
                records: self.neighbours_so_far(document, active)?,
                labels: self.about.labels.clone()?,
            })
        };
        let matrix = self.input_if(Need::ClassMatrix, class_neighbours);
        let mislabels = self.input_if(Need::Mislabels, class_neighbours);
        let worst = self.input_if(Need::WorstPoints, || {
            let (values, better) = match &self.ranking {
                Colouring::Recall => (self.nerv_part("recall")?, Better::Lower),
                Colouring::Precision => (self.nerv_part("precision")?, Better::Lower),
                other => (self.reading(active, other.measure()?.id)?.weighted(None)?, other.measure()?.better),
            };
            Some(RankingInput { ranking: self.ranking.clone(), values: values.values, better })
        });

        let runner = &self.runner;
        let mut failures = self.class_rows.want(class_rows, runner, |(_, costs), progress| costs.rows(progress));
        failures.extend(self.matrix.want(matrix, runner, |(_, input), progress| input.mixing(progress)));
        failures.extend(self.mislabels.want(mislabels, runner, |(_, input), progress| input.mislabelled(progress)));
        failures.extend(self.worst.want(worst, runner, |(_, input), progress| input.worst(progress)));
        failures
    }

    fn refresh_charts(&mut self, document: &Document) -> Vec<Error> {
        let data = Shared(document.dataset.data.clone());
        let mut shepard = None;
        let mut curves = Vec::new();
        let mut retrieval = Vec::new();
        let mut sketches = Vec::new();
        for need in &self.needs {
            match need {
                Need::Shepard => {
                    let projection = document.active().clone();
                    shepard = Some(ShepardInput { data: data.clone(), projection, selection: self.selection.clone() });
                }
                Need::Curves(projection) => {
                    let request = Request { projection: projection.clone(), pass: Pass::Order };
                    if let Some(tally) = self.scores.tally(&request) {
                        curves.push((projection.clone(), tally));
                    }
                }
                Need::Retrieval(projection) => {
                    if let Some(records) = self.neighbours_so_far(document, projection) {
                        retrieval.push((projection.clone(), records));
                    }
                }
                Need::CcaSketch(projection) if SKETCHED_POINTS.contains(&document.points()) => {
                    sketches.push((data.clone(), projection.clone()));
                }
                _ => {}
            }
        }

        let runner = &self.runner;
        let mut failures = self.shepard.want(shepard, runner, Shepard::new);
        failures.extend(self.curves.want(curves, runner, |(_, tally), progress| {
            progress.check()?;
            Ok(Curves::read(tally))
        }));
        failures.extend(
            self.retrieval.want(retrieval, runner, |(_, records), progress| retrieval_curve(records, progress)),
        );
        failures.extend(
            self.sketches
                .want(sketches, runner, |(data, projection), progress| PairSketch::new(data, projection, progress)),
        );
        failures
    }

    /// The input of a result that is needed, once all that it takes is known.
    fn input_if<T>(&self, need: Need, input: impl FnOnce() -> Option<T>) -> Option<(About, T)> {
        if self.is_needed(&need) { Some((self.about.clone(), input()?)) } else { None }
    }

    fn neighbours_so_far(&self, document: &Document, projection: &Arc<Projection>) -> Option<Shared<Records>> {
        self.scores.records(&neighbours_request(document, projection)?)
    }
}

/// The neighbours pass at the user's k.
fn neighbours_request(document: &Document, projection: &Arc<Projection>) -> Option<Request> {
    let pass = Measure::known("qnx").pass(&document.setting(projection).ok()?).ok()?.ok()?;
    Some(Request { projection: projection.clone(), pass })
}
