//! The `.tearline` file. docs/saved-inspections.md describes it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Document, Session};
use crate::error::{Error, Result, refuse};
use crate::export::{check_not_input, write_atomically};
use crate::load::{Import, Options, StoredSource};
use crate::progress::Progress;
use crate::scene::View;

const FORMAT: &str = "tearline";
const VERSION: u64 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Saved {
    format: String,
    version: u64,
    pub sources: Vec<StoredSource>,
    pub options: Options,
    pub document: Document,
    pub views: BTreeMap<String, View>,
}

/// What is needed to save a session, so that another thread can.
#[derive(Clone)]
pub(super) struct Snapshot {
    import: Import,
    pub document: Document,
    views: BTreeMap<String, View>,
}

impl Saved {
    pub const EXTENSION: &str = "tearline";

    pub fn is_named_like_one(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Heading {
            format: String,
            version: u64,
        }
        let read = || {
            let text =
                std::fs::read_to_string(path).map_err(|error| Error::Input(format!("it cannot be opened: {error}")))?;
            let text = text.trim_start_matches('\u{feff}');
            let damaged = |error| Error::Input(format!("it is not a saved inspection, or it is damaged ({error})"));
            match serde_json::from_str(text).map_err(damaged)? {
                Heading { format, .. } if format != FORMAT => refuse!("it is not a saved inspection"),
                Heading { version, .. } if version > VERSION => {
                    refuse!(
                        "it was saved by a newer Tearline, in format version {version}, and this one reads up to {VERSION}; update Tearline to open it"
                    )
                }
                _ => serde_json::from_str::<Self>(text).map_err(damaged),
            }
        };
        read().and_then(|saved| saved.document.figure.check().map(|()| saved)).map_err(|error| error.in_file(path))
    }
}

/// The folder that a saved file's paths start from.
pub(super) fn folder_of(path: &Path) -> PathBuf {
    let real = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    real.parent().map(Path::to_owned).unwrap_or_default()
}

impl Session {
    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot { import: self.import.clone(), document: self.document.clone(), views: self.views.clone() }
    }
}

impl Snapshot {
    pub fn write(self, path: &Path, progress: &Progress) -> Result<()> {
        check_not_input(path, self.import.paths())?;
        progress.begin("Saving", 0);
        let sources = self.import.stored(&folder_of(path), progress)?;
        let saved = Saved {
            format: FORMAT.into(),
            version: VERSION,
            sources,
            options: self.import.options,
            document: self.document,
            views: self.views,
        };
        write_atomically(path, |out| {
            serde_json::to_writer(&mut *out, &saved)?;
            writeln!(out)
        })
    }
}
