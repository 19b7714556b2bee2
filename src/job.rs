//! Background work. This is the only module that starts threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::progress::Progress;

/// Called from any thread when there is something new to pick up.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// Work on its own threads, which ends in a `T` and may send `U`s on the way. Dropping the job cancels it.
pub struct Job<T, U = ()> {
    pub progress: Arc<Progress>,
    started: Instant,
    result: Receiver<Result<T>>,
    updates: Arc<Mutex<Vec<U>>>,
}

/// What running work holds.
pub struct Worker<U> {
    pub progress: Arc<Progress>,
    updates: Arc<Mutex<Vec<U>>>,
    waker: Waker,
}

impl<U> Worker<U> {
    /// `post` adds an update to those not yet picked up, and takes out any that it outdates: a hidden window picks up
    /// none, for as long as it is hidden.
    pub fn send(&self, post: impl FnOnce(&mut Vec<U>)) {
        if let Ok(mut waiting) = self.updates.lock() {
            post(&mut waiting);
        }
        (self.waker)();
    }
}

impl<T: Send + 'static, U: Send + 'static> Job<T, U> {
    pub fn start(waker: &Waker, work: impl FnOnce(&Worker<U>) -> Result<T> + Send + 'static) -> Self {
        let ((finish, result), updates) = (channel(), Arc::default());
        let worker = Worker { progress: Arc::default(), updates: Arc::clone(&updates), waker: waker.clone() };
        let job = Self { progress: worker.progress.clone(), started: Instant::now(), result, updates };
        let failed = finish.clone();
        let run = move || {
            let outcome = caught(|| work(&worker));
            if finish.send(outcome).is_ok() {
                (worker.waker)();
            }
        };
        // A pool of its own, so that a short job is never queued behind a long one. Its threads end with the work.
        match rayon::ThreadPoolBuilder::new().start_handler(|_| yield_to_the_window()).build() {
            Ok(pool) => pool.spawn(run),
            Err(error) => drop(failed.send(Err(Error::Internal(format!("no thread could be started: {error}"))))),
        }
        job
    }
}

impl<T, U> Job<T, U> {
    /// The result, once.
    pub fn poll(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    /// Blocks for the result, for at most `patience`.
    pub fn wait(&self, patience: Duration) -> Option<Result<T>> {
        self.result.recv_timeout(patience).ok()
    }

    pub fn updates(&self) -> Vec<U> {
        self.updates.lock().map(|mut waiting| std::mem::take(&mut *waiting)).unwrap_or_default()
    }

    pub fn activity(&self) -> Activity {
        Activity { progress: self.progress.clone(), age: self.started.elapsed() }
    }
}

impl<T, U> Drop for Job<T, U> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// What there is to show of a running job.
pub struct Activity {
    pub progress: Arc<Progress>,
    pub age: Duration,
}

/// Runs `work`, and turns a panic into an error.
pub fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::Internal(format!("Tearline met a fault of its own: {}", message.unwrap_or("a task stopped"))))
    })
}

/// Runs `work` on this thread while `tick` is called on another, ten times a second.
pub fn ticking<T>(mut tick: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    let (alive, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        let _alive = alive;
        work()
    })
}

/// On Linux a thread has a priority of its own. Elsewhere the system already favours the window's thread.
fn yield_to_the_window() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(5).ok();
}

/// Results by the inputs that they came from. Only what is wanted is computed or kept.
pub struct Derived<K, V> {
    wanted: Vec<K>,
    /// The newest is last. Those no longer wanted stay, to be shown, while their successors are computed.
    done: Vec<(K, Result<Arc<V>>)>,
    running: Vec<(K, Job<V>)>,
}

impl<K, V> Default for Derived<K, V> {
    fn default() -> Self {
        Self { wanted: Vec::new(), done: Vec::new(), running: Vec::new() }
    }
}

impl<K: PartialEq + Clone + Send + 'static, V: Send + 'static> Derived<K, V> {
    /// Picks up what has finished, cancels what is no longer wanted and starts what is. Returns any new failure.
    pub fn want(
        &mut self,
        keys: impl IntoIterator<Item = K>,
        waker: &Waker,
        work: fn(&K, &Progress) -> Result<V>,
    ) -> Option<Error> {
        let (keys, mut failure): (Vec<K>, _) = (keys.into_iter().collect(), None);
        self.running.retain(|(key, job)| {
            let Some(result) = job.poll() else { return keys.contains(key) };
            failure = result.as_ref().err().filter(|error| **error != Error::Cancelled).cloned();
            self.done.push((key.clone(), result.map(Arc::new)));
            false
        });
        for key in keys.iter().cloned() {
            if !self.done.iter().any(|done| done.0 == key) && !self.running.iter().any(|running| running.0 == key) {
                self.running.push((key.clone(), Job::start(waker, move |worker| work(&key, &worker.progress))));
            }
        }
        // With several keys, one may be renewed a few times while another waits.
        let kept = if self.running.is_empty() { 0 } else { keys.len().pow(2) };
        let mut surplus = self.done.iter().filter(|done| !keys.contains(&done.0)).count().saturating_sub(kept);
        self.done.retain(|(key, _)| {
            let is_dropped = surplus > 0 && !keys.contains(key);
            surplus -= usize::from(is_dropped);
            !is_dropped
        });
        self.wanted = keys;
        failure
    }

    /// A current result whose inputs pass the test.
    pub fn find(&self, test: impl Fn(&K) -> bool) -> Option<&Arc<V>> {
        self.done.iter().find(|(key, _)| self.wanted.contains(key) && test(key))?.1.as_ref().ok()
    }

    /// The same, or else an earlier result whose inputs pass it. Those inputs come with it.
    pub fn recent(&self, test: impl Fn(&K) -> bool) -> Option<(&K, &Arc<V>)> {
        let (key, result) =
            self.done.iter().filter(|done| test(&done.0)).max_by_key(|done| self.wanted.contains(&done.0))?;
        Some((key, result.as_ref().ok()?))
    }

    /// The current result, or else the one before it.
    pub fn latest(&self) -> Option<&Arc<V>> {
        Some(self.recent(|_| true)?.1)
    }

    /// The inputs of the results that are on their way.
    pub fn pending(&self) -> impl Iterator<Item = &K> {
        self.running.iter().map(|(key, _)| key)
    }

    pub fn activities(&self) -> impl Iterator<Item = Activity> {
        self.running.iter().map(|(_, job)| job.activity())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let job: Job<()> = Job::start(&(Arc::new(|| {}) as Waker), |_| panic!("out of cheese"));
        assert!(job.wait(Duration::from_secs(60)).unwrap().unwrap_err().to_string().contains("out of cheese"));
    }
}
