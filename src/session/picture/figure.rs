//! The picture as a figure.

use super::{Inputs, Painted, Picture};
use crate::error::{Result, refuse};
use crate::estimate::Accuracy;
use crate::scene::{Caveat, Figure};
use crate::session::attention::Tab;
use crate::session::document::{Colouring, Document, Subject};
use crate::session::results::{Described, Versus};
use crate::words::{count, counted};

impl Document {
    pub fn default_title(&self) -> String {
        let name = &self.dataset.name;
        let active = self.active().name();
        let active = active.strip_prefix(name).and_then(|rest| rest.strip_prefix(['.', '_', '-'])).unwrap_or(active);
        match self.choices.figure.subject {
            Subject::Plot if self.choices.shown.len() == 1 && active != name => format!("{name}: {active}"),
            Subject::Plot => name.clone(),
            subject @ (Subject::Shepard | Subject::RecallPrecision) => format!("{name}: {active}, {}", subject.title()),
            Subject::Gap if let [Some(first), Some(second)] = &self.choices.compared => {
                format!("{name}: {} and {}", first.name, second.name)
            }
            subject => format!("{name}: {}", subject.title()),
        }
    }
}

impl Picture {
    /// The figure that the document describes. It is refused while it would show results for earlier settings.
    pub fn figure(&self, inputs: Inputs) -> Result<Figure> {
        let document = inputs.document;
        let spec = &document.choices.figure;
        let theme = spec.sheet().theme;
        let mut picture = self.clone();
        picture.paint(inputs, theme, true);
        let is_plot = spec.subject == Subject::Plot;
        // The panes whose colours the figure shows.
        let coloured: Vec<&Painted> = match spec.subject {
            Subject::Plot => picture.panes.iter().collect(),
            Subject::RecallPrecision => {
                picture.panes.iter().filter(|painted| painted.projection == *document.active()).take(1).collect()
            }
            _ => Vec::new(),
        };
        for painted in &coloured {
            if let Some(caveat @ (Caveat::Stale | Caveat::Blank(_))) = &painted.legend.caveat {
                refuse!("{} of {} cannot be drawn ({caveat})", painted.legend.title, painted.projection.name());
            }
        }

        let mut figure = Figure { chart: picture.chart(inputs, spec.subject, &theme), ..Figure::default() };
        if is_plot {
            add_panes(&mut figure, inputs, &coloured);
            figure.strips = inputs.strips(&theme);
        } else if spec.subject == Subject::Gap && document.choices.compared_groups().is_none() {
            refuse!("no two groups are being compared; choose them in the Gaps tab, or with --between");
        } else if figure.chart.is_none() {
            refuse!("the {} is not computed yet", spec.subject.title());
        }
        if spec.title {
            figure.title = spec.title_text.clone().unwrap_or_else(|| document.default_title());
        }
        for painted in &coloured {
            if spec.legend && figure.legends.iter().all(|legend| legend.title != painted.legend.title) {
                figure.legends.push(painted.legend.clone());
            }
        }
        if is_plot && spec.annotations {
            figure.key = callouts(inputs);
            figure.key.extend(verdict_on_outlines(inputs));
        }
        if is_plot && spec.selection {
            let sentence =
                inputs.chosen_finding().map(|chosen| chosen.summary(document.labels().map(|labels| &**labels)));
            let is_new = |sentence: &String| figure.key.iter().all(|line| !line.contains(sentence));
            figure.key.extend(sentence.filter(is_new));
            figure.key.extend(inputs.highlighted_words());
        }
        if spec.subject == Subject::Gap
            && let Some((groups @ [first, second], comparison)) = inputs.results.gap()
        {
            let names = [first.name.as_str(), second.name.as_str()];
            figure.key = vec![comparison.summary(names), comparison.evidence(names).join(" ")];
            figure.key.extend(inputs.in_words(&Described::pair(groups), |side| format!("Words of {}", names[side])));
        }
        figure.footnotes = footnotes(inputs, &coloured);
        figure.retitle(&spec.titles);
        figure.caption = inputs.caption(&figure, &coloured);
        Ok(figure)
    }
}

fn add_panes(figure: &mut Figure, inputs: Inputs, panes: &[&Painted]) {
    let choices = &inputs.document.choices;
    for painted in panes {
        let mut pane = painted.pane.clone();
        if choices.colourings().count() > 1 {
            pane.title.clone_from(&painted.legend.title);
        }
        if choices.figure.scores && !painted.is_second {
            // No-break spaces keep each score on one line.
            let scores = inputs.scores(&painted.projection).into_iter().map(|score| score.replace(' ', "\u{a0}"));
            pane.scores = scores.collect::<Vec<_>>().join(",  ");
        }
        figure.panes.push(pane);
    }
}

/// A numbered sentence for each pinned finding.
fn callouts(inputs: Inputs) -> Vec<String> {
    let labels = inputs.document.labels().map(|labels| &**labels);
    let mut sentences = Vec::new();
    for (number, finding) in inputs.pinned() {
        let words = inputs.in_words(&Described::Pinned(finding.clone()), |side| finding.side_title(side));
        let words = words.map(|words| format!(" {words}")).unwrap_or_default();
        sentences.push(format!("({number}) {}{words}", finding.summary(labels)));
    }
    sentences
}

/// Whether the two groups that are compared and outlined are separate, and their top genes, under the outlines' names.
fn verdict_on_outlines(Inputs { document, results, .. }: Inputs) -> Vec<String> {
    let Some(names) = document.choices.outlined_groups() else { return Vec::new() };
    let verdict = results.gap().map(|(_, comparison)| comparison.summary(names));
    let genes = results.content.ranking(Versus::Groups).and_then(|ranking| ranking.top_genes(names));
    verdict.into_iter().chain(genes).collect()
}

/// Whatever else is left out, a figure names its space and its data's makers, and owns up to being unfinished.
fn footnotes(inputs: Inputs, coloured: &[&Painted]) -> Vec<String> {
    let Inputs { document, results, .. } = inputs;
    let spec = &document.choices.figure;
    let mut points = counted(document.points(), "point");
    if spec.title_text.is_some() && spec.subject == Subject::Plot && document.choices.shown.len() == 1 {
        points = format!("{}: {points}", document.active().name());
    }
    let mut about = format!("{points}, measured on {}.", document.dataset.space);
    if spec.parameters {
        about = format!("{about} {}", inputs.parameters());
    }
    if spec.scores && spec.subject == Subject::Plot {
        about += " Costs are at the fitted scale.";
    }
    if let Some(credit) = document.import.inputs.iter().find_map(|input| input.example?.credit) {
        about = format!("{about} {credit}");
    }
    let mut footnotes = vec![about];
    footnotes.extend(inputs.reservations(coloured));
    if spec.subject == Subject::RecallPrecision
        && let Some(rows) = results.rows_behind(Tab::RecallPrecision)
    {
        footnotes
            .push(format!("Only about {} points are scored so far. The likely worst were scored first.", count(rows)));
    }
    let is_approximate = |painted: &&Painted| {
        results.findings_of(&painted.projection).is_some_and(|found| found.accuracy != Accuracy::Exact)
    };
    if spec.subject == Subject::Plot && document.choices.links.is_some() && coloured.iter().any(is_approximate) {
        footnotes.push("Links are those of approximate neighbours.".into());
    }
    let shows_quick_pieces = |painted: &&Painted| {
        let map = results.islands(&painted.projection).filter(|_| painted.colouring == Colouring::Pieces);
        map.is_some_and(|map| map.islands.pieces().recall().is_some())
    };
    if coloured.iter().any(shows_quick_pieces) {
        footnotes.push("Pieces are from approximate neighbours.".into());
    }
    footnotes
}
