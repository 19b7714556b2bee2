//! Verdicts and islands in plain words.

use super::evidence::{Comparison, Reason};
use super::standing::{Islands, Standing};
use crate::data::Labels;
use crate::words::{count, counted, percent, series, shortened};

/// What a result stands on, when its graph has this recall.
pub fn approximate_basis(recall: f64) -> String {
    // Rounded down, so that only a check with no miss reads as 100%.
    let percent = (1000.0 * recall).floor() / 10.0;
    format!("From approximate neighbours: in a sample of the points, {percent}% of them are the true ones.")
}

/// The classes that most of some points have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MainClasses {
    /// This class has at least 95% of them.
    Only(usize),
    /// This class has at least 70%.
    Mostly(usize),
    /// These two have 70% together. The lower number is first.
    Two([usize; 2]),
}

impl MainClasses {
    /// There are none when the points are of many classes, or have no labels.
    pub fn of(points: &[u32], labels: &Labels) -> Option<Self> {
        let census = labels.census(points.iter().copied());
        let covers = |held: usize, percent: usize| 100 * held >= percent * points.len();
        match census[..] {
            [(class, held), ..] if covers(held, 95) => Some(Self::Only(class)),
            [(class, held), ..] if covers(held, 70) => Some(Self::Mostly(class)),
            [(a, in_a), (b, in_b), ..] if covers(in_a + in_b, 70) => Some(Self::Two([a.min(b), a.max(b)])),
            _ => None,
        }
    }

    /// Whether two groups have the same main classes, or both have none.
    pub fn are_alike(groups: [&[u32]; 2], labels: Option<&Labels>) -> bool {
        let classes = |group: &[u32]| match Self::of(group, labels?)? {
            Self::Only(class) | Self::Mostly(class) => Some([class, class]),
            Self::Two(classes) => Some(classes),
        };
        classes(groups[0]) == classes(groups[1])
    }

    /// `“Coat”`, `mostly “Coat”`, `mostly “Coat” and “Shirt”`
    pub fn words(self, labels: &Labels) -> String {
        let name = |class: usize| format!("“{}”", shortened(&labels.classes()[class], 32));
        match self {
            Self::Only(class) => name(class),
            Self::Mostly(class) => format!("mostly {}", name(class)),
            Self::Two([a, b]) => format!("mostly {} and {}", name(a), name(b)),
        }
    }

    /// The words in brackets after a space, or nothing when the points have no main classes.
    pub fn aside(points: &[u32], labels: Option<&Labels>) -> String {
        let words = labels.and_then(|labels| Some(Self::of(points, labels)?.words(labels)));
        words.map(|words| format!(" ({words})")).unwrap_or_default()
    }
}

impl Comparison {
    /// The verdict in one sentence, with the groups called by these names.
    pub fn summary(&self, [a, b]: [&str; 2]) -> String {
        let apart =
            self.distance.map(|distance| format!(", and their means are {distance:.1} standard deviations apart"));
        let apart = apart.unwrap_or_default();
        let density = percent(self.valley.map_or(1.0, |valley| 1.0 - valley.depth()));
        match self.reason {
            Reason::Void => format!(
                "Separate: none of the {} from {a} and {b} to their true neighbours joins the two{apart}.",
                counted(self.reach[0].links + self.reach[1].links, "link")
            ),
            Reason::Valley if self.valley.is_some_and(|valley| valley.inside == 0) => {
                format!("Separate: an empty stretch lies between {a} and {b}{apart}.")
            }
            Reason::Valley => {
                format!("Separate: between {a} and {b} the density falls to {density} of the lower peak{apart}.")
            }
            Reason::DifferentPieces if self.shared > 0.0 => format!(
                "Separate: {a} and {b} lie in different pieces of the data, but for {} of their points{apart}.",
                percent(self.shared)
            ),
            Reason::DifferentPieces => format!("Separate: {a} and {b} lie in different pieces of the data{apart}."),
            Reason::Overlap => format!("Continuous: {a} and {b} overlap in the data{apart}."),
            Reason::Level => format!("Continuous: {a} and {b} meet with no valley between them{apart}."),
            Reason::ThroughOthers => {
                format!("Continuous: {a} and {b} are joined through other points, not directly{apart}.")
            }
            Reason::PartlyJoined => format!(
                "Unclear: {} of the points of {a} and {b} lie in the same pieces of the data and the rest do not, \
                 so compare their parts.",
                percent(self.shared)
            ),
            Reason::ShallowDip => format!(
                "Unclear: between {a} and {b} the density dips to {density} of the lower peak, but too few points \
                 lie there to rule out chance."
            ),
            Reason::NarrowBridge => format!(
                "Unclear: at one place where {a} and {b} meet no valley was found, but at another the density falls \
                 to {density} of the lower peak{apart}."
            ),
            Reason::DoubtfulPath if self.histogram.as_ref().is_some_and(|histogram| histogram.is_local) => format!(
                "Unclear: between {a} and {b} the density falls to {density} of the lower peak, but other points may \
                 join them{apart}."
            ),
            Reason::DoubtfulPath => format!(
                "Unclear: {a} and {b} are not joined directly, and the way through other points may cross a \
                 valley{apart}."
            ),
            Reason::FewPoints => {
                let smaller = usize::from(self.points[1] < self.points[0]);
                let points = counted(self.points[smaller], "distinct point");
                format!("Unclear: {} has {points} of its own, which is too few to tell.", [a, b][smaller])
            }
        }
    }
}

impl Comparison {
    /// The counts behind the verdict, a sentence each.
    pub fn evidence(&self, names: [&str; 2]) -> Vec<String> {
        let mut sentences = Vec::new();
        for (side, reach) in self.reach.iter().enumerate() {
            sentences.push(format!(
                "From the {} of {}, {} of {} ({}) reach {}.",
                counted(self.points[side], "distinct point"),
                names[side],
                count(reach.crossing),
                counted(reach.links, "link"),
                percent(reach.share()),
                names[1 - side]
            ));
        }
        if self.valley.is_some_and(|valley| valley.depth() == 0.0) {
            sentences.push("The density does not dip between them.".into());
        } else if let Some(valley) = self.valley {
            sentences.push(format!(
                "The thinnest stretch between them holds {}, \
                 against {} and {} in the densest on each side (depth {:.2}).",
                counted(valley.inside, "point"),
                count(valley.peaks[0]),
                count(valley.peaks[1]),
                valley.depth()
            ));
        }
        sentences
    }
}

impl Islands {
    /// The islands against the pieces, in a sentence or two.
    pub fn summary(&self) -> String {
        let islands = self.islands().len();
        let pieces = self.pieces().members().len();
        let own = self.count(Standing::OwnPiece);
        // "Found", because another plot's islands may point to a valley that these do not.
        let found = format!("{} {} found", counted(pieces, "piece"), if pieces == 1 { "was" } else { "were" });
        let counts = format!("The plot has {}, and {found} in the data", counted(islands, "island"));
        if islands <= 1 || pieces == 0 {
            return format!("{counts}.");
        }
        if own == islands {
            return format!("{counts}. Every island is a piece of its own, so the gaps between them are real.");
        }
        if self.count(Standing::SharedPiece) == islands {
            return format!("{counts}. Every island belongs with another.");
        }
        let clause = |standing: Standing, one: &str, many: &str| match self.count(standing) {
            0 => None,
            1 => Some(format!("1 {one}")),
            number => Some(format!("{} {many}", count(number))),
        };
        let clauses = [
            clause(Standing::OwnPiece, "is a piece of its own", "are pieces of their own"),
            clause(Standing::SharedPiece, "belongs with another island", "belong with other islands"),
            clause(Standing::SeveralPieces, "hides several pieces", "hide several pieces"),
            clause(Standing::Unclear, "is unclear", "are unclear"),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        format!("{counts}. Of the {} islands, {}.", count(islands), series(&clauses))
    }

    /// What one island is in the data, as a sentence. Islands and pieces are numbered from 1 in it.
    pub fn description(&self, index: usize) -> String {
        let island = &self.islands()[index];
        let joined = self.joins().iter().filter(|join| join.islands.contains(&index));
        let mut others: Vec<usize> = joined.map(|join| join.islands[0] + join.islands[1] - index + 1).collect();
        others.sort_unstable();
        others.dedup();
        let others = numbered("island", &others);
        let pieces = numbered("piece", &island.pieces.iter().map(|held| held.0 + 1).collect::<Vec<_>>());
        match island.standing {
            Standing::OwnPiece => format!("It is a piece of its own ({pieces})."),
            Standing::SharedPiece => format!("It is a part of {pieces}, and belongs with {others}."),
            Standing::SeveralPieces if others.is_empty() => format!("It hides {pieces}."),
            Standing::SeveralPieces => format!("It hides {pieces}, and belongs in part with {others}."),
            Standing::Unclear => "Its points do not show whether it is apart.".into(),
        }
    }
}

/// `island 2`, `islands 2, 3 and 7`, `islands 2, 3, 4, 5 and 12 more`
fn numbered(noun: &str, numbers: &[usize]) -> String {
    let shown = if numbers.len() > 5 { 4 } else { numbers.len() };
    let mut items: Vec<String> = numbers[..shown].iter().map(usize::to_string).collect();
    if shown < numbers.len() {
        items.push(format!("{} more", count(numbers.len() - shown)));
    }
    match numbers.len() {
        0 => String::new(),
        1 => format!("{noun} {}", items[0]),
        _ => format!("{noun}s {}", series(&items)),
    }
}
