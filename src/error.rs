//! What can go wrong, in words that a user can act on.

use std::path::{Path, PathBuf};

/// The result of any fallible Tearline call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input must be mended. The message names the place and the remedy.
    #[error("{0}")]
    Input(String),
    /// A parameter is missing or out of range.
    #[error("{name} {problem}")]
    Parameter {
        /// The parameter, spelled like its command-line flag.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// Some rows lack a value. Dropping them would let the work go on.
    #[error("{0}")]
    MissingValues(String),
    /// Only some ids are in every file. Keeping those would let the work go on.
    #[error("{0}")]
    PartialOverlap(String),
    /// An output could not be written. Any older file at that path is untouched.
    #[error("could not write {}: {reason}", path.display())]
    Write {
        /// The file that was to be written.
        path: PathBuf,
        /// What the system said.
        reason: String,
    },
    /// The work was cancelled through its [`Progress`](crate::Progress).
    #[error("cancelled")]
    Cancelled,
    /// A fault in Tearline or in the system under it.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn input(message: impl ToString) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn parameter(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Parameter { name, problem: problem.into() }
    }

    /// Names the file that an input error is about.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Input(message) => Self::Input(format!("{}: {message}", path.display())),
            other => other,
        }
    }
}

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::error::Error::Input(format!($($message)*))) };
}
pub(crate) use refuse;
