//! An import as a saved inspection records it: where each file is, what it held, and what each part was used for.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Example, File, Import, Input, Options, Purpose, Role, Use};
use crate::error::{Result, refuse};
use crate::progress::Progress;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredSource {
    /// From the saved file's folder, with `/` between names. For a built-in example, its id.
    pub path: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub example: bool,
    pub hash: String,
    pub purpose: Purpose,
    pub first_row_is_header: bool,
    /// The parts in use, by name.
    pub parts: Vec<(String, Use)>,
}

pub enum Reopened {
    /// The paths of the sources whose contents are no longer what was saved, if any.
    Read { import: Import, changed: Vec<PathBuf> },
    /// The index and the expected path of the first source that is not there.
    Missing(usize, PathBuf),
}

impl Import {
    /// `folder` is where the saved file will lie.
    pub fn stored(&self, folder: &Path, progress: &Progress) -> Result<Vec<StoredSource>> {
        let store = |input: &Input| {
            let absolute = |path: &Path| {
                path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
            };
            // The file's own name is kept even if it is a link, so that a folder of links can move.
            let source = absolute(&input.source.path.with_file_name(".")).join(input.source.file_name());
            let path = pathdiff::diff_paths(&source, absolute(folder)).unwrap_or(source);
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let used = input.source.parts.iter().zip(&input.uses);
            // Unused parts are listed only where they would otherwise be mistaken for a used one of the same name.
            let is_listed = |name: &str, role: &Role| {
                *role != Role::Ignored
                    || used.clone().any(|(part, used)| part.name == name && used.role != Role::Ignored)
            };
            let parts = used
                .clone()
                .filter(|(part, used)| is_listed(&part.name, &used.role))
                .map(|(part, used)| (part.name.clone(), used.clone()))
                .collect();
            Ok(StoredSource {
                path: input.example.map_or(path, |example| example.id.into()),
                example: input.example.is_some(),
                hash: input.content_hash(progress)?,
                purpose: input.purpose,
                first_row_is_header: input.took_header(),
                parts,
            })
        };
        self.inputs.iter().map(store).collect()
    }

    pub fn reopen(sources: &[StoredSource], options: Options, folder: &Path, progress: &Progress) -> Result<Reopened> {
        if let Some(missing) = sources.iter().position(|source| !source.example && !folder.join(&source.path).is_file())
        {
            return Ok(Reopened::Missing(missing, folder.join(&sources[missing].path)));
        }
        let (mut import, mut changed) = (Self::new(options), Vec::new());
        for source in sources {
            match Example::with_id(&source.path) {
                Some(example) if source.example => import.inputs.push(Input::of_example(example)?),
                None if source.example => refuse!("there is no built-in example \"{}\"", source.path),
                _ => {
                    import = import.read(
                        &[File { path: folder.join(&source.path), part: None, purpose: Some(source.purpose) }],
                        progress,
                    )?
                }
            }
            let Some(input) = import.inputs.last_mut() else { continue };
            input.set_header(source.first_row_is_header);
            let mut uses: HashMap<&str, VecDeque<&Use>> = HashMap::new();
            source.parts.iter().for_each(|(name, used)| uses.entry(name).or_default().push_back(used));
            let use_of = |part: &super::Part| {
                uses.get_mut(part.name.as_str()).and_then(VecDeque::pop_front).map_or(Role::Ignored.into(), Use::clone)
            };
            (input.uses, input.purpose, input.settled) =
                (input.source.parts.iter().map(use_of).collect(), source.purpose, true);
            if input.content_hash(progress)? != source.hash {
                changed.push(input.source.path.clone());
            }
        }
        Ok(Reopened::Read { import, changed })
    }
}
