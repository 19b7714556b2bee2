//! The handle through which long work reports and is cancelled.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// Shared between a long computation and whoever waits for it. Share it by reference or in an `Arc`.
#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<Option<(String, Instant)>>,
    done: AtomicU64,
    /// The steps that were done before the stage was resumed.
    done_before: AtomicU64,
    total: AtomicU64,
    cancelled: Arc<AtomicBool>,
    cutoff: Mutex<Option<Instant>>,
}

impl Progress {
    /// A handle for work that has not started.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the work return [`Error::Cancelled`] at its next step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// What the work is doing now.
    pub fn stage(&self) -> String {
        self.current().map(|(name, _)| name).unwrap_or_default()
    }

    /// How much of the current stage is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.done.load(Relaxed) as f64 / self.total.load(Relaxed).max(1) as f64).min(1.0)
    }

    /// Whether the current stage counts its steps. Otherwise its fraction stays at 0.
    pub(crate) fn is_counting(&self) -> bool {
        self.total.load(Relaxed) > 0
    }

    /// The time that the current stage still needs, once enough of it is done to tell.
    pub fn time_left(&self) -> Option<Duration> {
        let (_, started) = self.current()?;
        let spent = started.elapsed();
        let done = self.done.load(Relaxed);
        let steps_taken = done.saturating_sub(self.done_before.load(Relaxed));
        let steps_left = self.total.load(Relaxed).saturating_sub(done);
        (steps_taken > 0 && spent.as_millis() > 300).then(|| spent.mul_f64(steps_left as f64 / steps_taken as f64))
    }

    fn current(&self) -> Option<(String, Instant)> {
        self.stage.lock().ok()?.clone()
    }

    /// A handle that is cancelled with this one and reports to no one, for work within a step.
    pub(crate) fn quiet(&self) -> Self {
        let cutoff = self.cutoff.lock().map_or(None, |cutoff| *cutoff);
        Self { cancelled: self.cancelled.clone(), cutoff: Mutex::new(cutoff), ..Self::default() }
    }

    pub(crate) fn begin(&self, stage: impl Into<String>, steps: usize) {
        self.resume(stage, 0, steps);
    }

    /// Begins a stage of which some steps were done earlier.
    pub(crate) fn resume(&self, stage: impl Into<String>, done: usize, steps: usize) {
        self.done.store(done as u64, Relaxed);
        self.done_before.store(done as u64, Relaxed);
        self.total.store(steps as u64, Relaxed);
        if let Ok(mut current) = self.stage.lock() {
            *current = Some((stage.into(), Instant::now()));
        }
    }

    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps as u64, Relaxed);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let late = self.cutoff.try_lock().is_ok_and(|cutoff| cutoff.is_some_and(|cutoff| Instant::now() > cutoff));
        if late || self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Runs `work` as if this handle were cancelled at `cutoff`.
    pub(crate) fn until<T>(&self, cutoff: Option<Instant>, work: impl FnOnce() -> T) -> T {
        let set = |cutoff| self.cutoff.lock().map(|mut slot| *slot = cutoff).ok();
        set(cutoff);
        let result = work();
        set(None);
        result
    }
}
