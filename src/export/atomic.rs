//! Writing that cannot lose a file.

use std::io::{BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result, refuse};

/// Refuses an output that is one of the inputs, under any name.
pub fn check_not_input<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    if output.is_file()
        && inputs.into_iter().any(|input| input.is_file() && same_file::is_same_file(output, input).unwrap_or(false))
    {
        refuse!("{} is one of the inputs, and will not be overwritten; choose another name", output.display());
    }
    Ok(())
}

/// Writes beside `path` and then renames, so that a full disk or a kill leaves any old file whole.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    let attempt = || {
        let existing = std::fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device has no old contents to keep, and must not be replaced.
            return buffered(&mut std::fs::OpenOptions::new().write(true).open(path)?, write);
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(std::io::Error::other("the file is read-only"));
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let create = |path: &Path| std::fs::OpenOptions::new().write(true).create_new(true).open(path);
        let mut draft =
            tempfile::Builder::new().prefix(".tearline-").make_in(target.parent().unwrap_or(&target), create)?;
        existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
        buffered(draft.as_file_mut(), write)?;
        draft.as_file().sync_data()?;
        draft.persist(target).map(drop).map_err(|error| error.error)
    };
    attempt().map_err(|error| Error::Write { path: path.into(), reason: error.to_string() })
}

fn buffered(
    file: &mut std::fs::File,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    write(&mut writer)?;
    writer.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("figure.png");
        std::fs::write(&path, "old").unwrap();
        let full_disk =
            |out: &mut dyn Write| out.write_all(&[0; 200_000]).and(Err(std::io::ErrorKind::StorageFull.into()));
        assert!(matches!(write_atomically(&path, full_disk), Err(Error::Write { .. })));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
        write_atomically(&path, |out| out.write_all(b"new")).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
    }

    #[test]
    fn an_input_is_known_under_another_name() {
        let folder = tempfile::tempdir().unwrap();
        let (input, link) = (folder.path().join("data.csv"), folder.path().join("link.csv"));
        std::fs::write(&input, "1").unwrap();
        std::fs::hard_link(&input, &link).unwrap();
        assert!(check_not_input(&link, [input.as_path()]).is_err());
        assert!(check_not_input(&folder.path().join("new.csv"), [input.as_path()]).is_ok());
    }
}
