//! Whether one projection's lead over another is more than a rerun with another seed could give.

use super::definition::{Better, Measure};
use super::score::Reading;

/// Near the end of a bounded range a few points are all of the shortfall, so a share of it says too little.
const LEAST_LEAD: f64 = 0.001;

impl Measure {
    /// Whether `own` is better than `other` by more than seeds and sampling account for.
    ///
    /// Differences between the points' own values cannot tell: two seeds of one method differ by up to 77 standard
    /// errors of those, because whole clusters move together.
    pub fn clearly_beats(&self, own: &Reading, other: &Reading) -> bool {
        let ends = |reading: &Reading| reading.interval.unwrap_or([reading.value; 2]);
        let (lead, shortfall) = match self.better {
            Better::Lower => (ends(other)[0] - ends(own)[1], other.value),
            Better::Higher if self.range[1].is_finite() => (ends(own)[0] - ends(other)[1], self.range[1] - other.value),
            Better::Higher => (ends(own)[0] - ends(other)[1], own.value),
        };
        let least = if self.range[1].is_finite() { LEAST_LEAD } else { 0.0 };
        lead > (self.seed_spread * shortfall).max(least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beats(id: &str, own: f64, other: f64, margin: f64) -> bool {
        let reading = |value| Reading { interval: Some([value - margin, value + margin]), ..Reading::total(value) };
        Measure::known(id).clearly_beats(&reading(own), &reading(other))
    }

    #[test]
    fn a_lead_must_exceed_the_spread_of_seeds_and_both_intervals() {
        assert!(!beats("trustworthiness", 0.9654, 0.9653, 0.0));
        assert!(!beats("trustworthiness", 1.0, 0.9995, 0.0));
        assert!(beats("trustworthiness", 0.98, 0.9653, 0.0) && !beats("trustworthiness", 0.9653, 0.98, 0.0));
        assert!(!beats("trustworthiness", 0.98, 0.9653, 0.006));
        assert!(beats("nerv", 2e-6, 3e-6, 0.0) && !beats("nerv", 2.9, 3.0, 0.0) && !beats("nerv", 0.0, 0.0, 0.0));
        assert!(beats("calinski-harabasz", 900.0, 300.0, 0.0) && !beats("calinski-harabasz", 900.0, 800.0, 0.0));
    }
}
