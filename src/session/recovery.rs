//! Unsaved work, kept on disk so that it outlives a crash.
//!
//! Each running program holds a lock beside its own copy. A copy whose lock can be taken has lost its owner.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::{Document, Saved, Session};
use crate::job::{Job, Waker};

const INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Recovery {
    path: PathBuf,
    /// Held until the program ends, however it ends.
    _lock: File,
    written: Option<(Document, Instant)>,
    succeeded: bool,
    job: Option<Job<()>>,
}

impl Recovery {
    pub fn new(folder: &Path) -> Option<Self> {
        std::fs::create_dir_all(folder).ok()?;
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = folder.join(format!("{started}-{}", std::process::id())).with_extension(Saved::EXTENSION);
        let lock = File::create(path.with_extension("lock")).ok()?;
        lock.try_lock().ok()?;
        Some(Self { path, _lock: lock, written: None, succeeded: false, job: None })
    }

    /// The copies that crashed programs left, newest first.
    pub fn orphans(&self) -> Vec<PathBuf> {
        let entries =
            self.path.parent().and_then(|folder| std::fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        let is_free =
            |path: &PathBuf| File::open(path.with_extension("lock")).map_or(true, |lock| lock.try_lock().is_ok());
        let (mut orphans, locks): (Vec<PathBuf>, _) =
            entries.map(|entry| entry.path()).filter(is_free).partition(|path| Saved::is_named_like_one(path));
        locks
            .iter()
            .filter(|path| path.extension().is_some_and(|extension| extension == "lock"))
            .for_each(|lock| drop(std::fs::remove_file(lock)));
        orphans.sort_by(|a, b| b.cmp(a));
        orphans
    }

    /// Whether the copy on disk is that of the session's work.
    pub fn is_current(&self, session: &Session) -> bool {
        self.job.is_none()
            && self.succeeded
            && self.written.as_ref().is_some_and(|written| written.0 == session.document)
    }

    /// Brings the copy up to date, or removes it when there is nothing to lose. Returns when to call again.
    pub fn keep(&mut self, session: Option<&Session>, waker: &Waker) -> Option<Duration> {
        if let Some(job) = &self.job {
            self.succeeded = job.poll()?.is_ok();
            self.job = None;
        }
        let Some(session) = session.filter(|session| session.has_unsaved_work()) else {
            self.written.take().into_iter().for_each(|_| drop(std::fs::remove_file(&self.path)));
            return None;
        };
        match &self.written {
            Some((document, _)) if *document == session.document => None,
            Some((_, when)) if when.elapsed() < INTERVAL => Some(INTERVAL.saturating_sub(when.elapsed())),
            _ => {
                let (snapshot, path) = (session.snapshot(), self.path.clone());
                self.written = Some((snapshot.document.clone(), Instant::now()));
                self.job = Some(Job::start(waker, move |worker| snapshot.write(&path, &worker.progress)));
                None
            }
        }
    }

    /// For a deliberate exit.
    pub fn clear(&mut self) {
        self.job.take().into_iter().for_each(|job| drop(job.wait(Duration::from_secs(5))));
        [self.path.clone(), self.path.with_extension("lock")]
            .into_iter()
            .for_each(|path| drop(std::fs::remove_file(path)));
    }
}
