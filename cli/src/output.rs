//! Standard output, or a file that is replaced only once everything has succeeded.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::failure::{Failure, Stop};

pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    /// The temporary file being written, which goes when dropped, and the path it is meant for.
    pending: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn open(path: Option<&Path>) -> Result<Self, Failure> {
        match path.filter(|path| *path != Path::new("-")) {
            None => Ok(Self::new(io::stdout().lock(), None)),
            Some(path) => Self::open_file(path)
                .map_err(|e| Failure::new(e).about(format!("cannot write {}", path.display()))),
        }
    }

    fn new(writer: impl Write + 'static, pending: Option<(TempPath, PathBuf)>) -> Self {
        Self { writer: BufWriter::with_capacity(1 << 16, Box::new(writer)), pending }
    }

    fn open_file(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A device or a pipe must be written to, not replaced.
            return Ok(Self::new(File::options().write(true).open(path)?, None));
        }
        // Through a symbolic link, replace what it points to.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let temporary: NamedTempFile =
            tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
        if let Some(existing) = existing {
            // Renaming would succeed even where writing is not allowed.
            File::options().write(true).open(&target)?;
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        let (file, temporary) = temporary.into_parts();
        Ok(Self::new(file, Some((temporary, target))))
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> Result<(), Stop> {
        self.writer.flush()?;
        drop(self.writer);
        if let Some((temporary, target)) = self.pending {
            temporary.persist(target).map_err(|failed| failed.error)?;
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
