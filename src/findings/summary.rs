//! Findings in plain words.

use super::{Finding, Kind};
use crate::data::Labels;
use crate::words::{count, counted, shortened};

impl Kind {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Tear => "Tear",
            Self::Fold => "Fold",
            Self::Stray => "Strays",
        }
    }
}

impl Finding {
    /// One sentence that says what is wrong, naming the classes involved.
    pub fn summary(&self, labels: Option<&Labels>) -> String {
        let caveat = if self.is_provisional { " (provisional, from a sample of the points)" } else { "" };
        format!("{}: {}{caveat}", self.kind.title(), self.description(labels))
    }

    pub(crate) fn description(&self, labels: Option<&Labels>) -> String {
        let classes: Option<Vec<String>> = self.sides.iter().map(|side| main_classes(labels?, side)).collect();
        let (size, broken) = (self.sides[0].len(), counted(self.links.len(), "link"));
        let all = count(self.sides.iter().map(Vec::len).sum());
        match (self.kind, classes.as_deref()) {
            (Kind::Tear, Some([a, b])) if a == b => {
                format!("{a} is drawn in two places that touch in the data; {broken} broken")
            }
            (Kind::Tear, Some([a, b])) => {
                format!("{a} touches {b} in the data but is drawn apart from it; {broken} broken")
            }
            (Kind::Tear, _) => format!(
                "edges of {} and {} touch in the data but are drawn apart; {broken} broken",
                count(size),
                counted(self.sides[1].len(), "point")
            ),
            (Kind::Fold, Some([a, b])) if a == b => {
                format!("two distant parts of {a} are drawn on top of each other; {all} points")
            }
            (Kind::Fold, Some([a, b])) => {
                format!("{a} is drawn on top of {b} but is far from it in the data; {all} points")
            }
            (Kind::Fold, Some(layers)) => {
                let mut names = layers.to_vec();
                names.sort();
                names.dedup();
                let more = if names.len() > 4 { " and more" } else { "" };
                format!(
                    "{} distant groups ({}{more}) are drawn on top of each other; {all} points",
                    layers.len(),
                    names[..names.len().min(4)].join(", ")
                )
            }
            (Kind::Fold, None) => format!(
                "{} groups that are far apart in the data are drawn on top of each other; {all} points",
                self.sides.len()
            ),
            (Kind::Stray, _) => {
                let named =
                    |side: usize| main_classes(labels?, &self.sides[side]).filter(|name| !name.starts_with("a mix"));
                let (verb, their) = if size == 1 { ("is", "its") } else { ("are", "their") };
                let of = named(0).map(|classes| format!(" of {classes}")).unwrap_or_default();
                let home = named(1)
                    .filter(|home| Some(home) != named(0).as_ref())
                    .map(|home| format!(" in {home}"))
                    .unwrap_or_default();
                format!("{}{of} {verb} drawn far from {their} true neighbours{home}", counted(size, "point"))
            }
        }
    }
}

/// The one or two classes that most of the points have.
fn main_classes(labels: &Labels, points: &[u32]) -> Option<String> {
    let census = labels.census(points.iter().copied());
    let name = |rank: usize| format!("“{}”", shortened(&labels.classes()[census[rank].0], 32));
    let covers = |classes: usize| {
        census.len() >= classes && 10 * census[..classes].iter().map(|class| class.1).sum::<usize>() >= 7 * points.len()
    };
    match census.len() {
        0 => None,
        _ if covers(1) => Some(name(0)),
        _ if covers(2) => Some(format!("a mix of {} and {}", name(0), name(1))),
        _ => Some(format!("a mix with {}", name(0))),
    }
}
