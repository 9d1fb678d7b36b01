//! Writing a game's program.

use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

use super::Contents;
use super::manifest::{FILES, MANIFEST, MARK, Manifest};
use super::program::{Program, System};
use crate::core::Diagnostic;
use crate::infra::files::{check_name, is_same_file, put_in_place, real_path};

/// What has been written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The program. One for Windows ends in `.exe`, whatever was asked for.
    pub path: PathBuf,
    /// How many files it holds.
    pub files: usize,
    /// What those take.
    pub content_bytes: u64,
    /// What it takes in all.
    pub bytes: u64,
}

impl Contents {
    /// Writes `program`, which is a `khora` for any system, with the game behind it. Nothing is left at
    /// `output` but the old file or the whole new one.
    pub fn write(&self, program: &Path, output: &Path) -> Result<Packed, Diagnostic> {
        let binary = Program::read(program)?;
        let has_ending =
            output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("exe"));
        let path = if matches!(binary.system, System::Windows) && !has_ending {
            output.with_added_extension("exe")
        } else {
            output.to_owned()
        };
        let refusal = |cause: &str| Diagnostic::error(cause).in_file(&path);
        if self.files().any(|file| is_same_file(file, &path)) {
            return Err(refusal(
                "it is not written over, as the game uses it; choose another name",
            ));
        }
        if is_same_file(program, &path) {
            return Err(refusal(
                "it is not written over, as the game is packed behind it; choose another name",
            ));
        }
        if path.exists() && !path.is_file() {
            return Err(refusal("it is a folder or a device; give the name of a file"));
        }
        let bytes = check_name(&path).and_then(|()| self.write_whole(&binary, &real_path(&path)));
        let bytes = bytes.map_err(|error| refusal(&format!("it cannot be written: {error}")))?;
        Ok(Packed {
            path,
            files: self.files.len(),
            content_bytes: bytes - binary.bytes.len() as u64,
            bytes,
        })
    }

    fn write_whole(&self, program: &Program, path: &Path) -> io::Result<u64> {
        let mut draft = tempfile::Builder::new();
        #[cfg(unix)]
        draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o777));
        let mut draft = draft.prefix(".khora-").tempfile_in(path.parent().unwrap_or(path))?;
        let mut out = BufWriter::new(draft.as_file_mut());
        out.write_all(&program.bytes)?;
        self.write_archive(&mut out)?;
        let file = out.into_inner()?;
        if let Some(limit) = program.system.limit_gib()
            && file.stream_position()? >= limit << 30
        {
            let cause = format!("it would pass that system's limit of {limit} GiB for a program");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        if let System::MacOs(layout) = &program.system {
            layout.seal(file)?;
        }
        file.sync_all()?;
        let bytes = file.metadata()?.len();
        put_in_place(draft, path)?;
        Ok(bytes)
    }

    /// Files are stored as they are, so that the game reads them where they lie. Most are compressed already.
    fn write_archive(&self, out: impl Write + Seek) -> io::Result<()> {
        let all = || self.files.iter().chain(self.links.keys());
        let root = self
            .scene
            .ancestors()
            .skip(1)
            .find(|folder| all().all(|file| file.starts_with(folder)));
        let name_of = |file: &PathBuf| {
            let inner = root.and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file);
            crate::assets::source::plain_steps(&inner.to_string_lossy())
        };
        let links = self.links.iter().map(|(link, file)| (name_of(link), name_of(file)));
        let whole =
            self.spelt_whole.iter().map(|(spelling, file)| (spelling.clone(), name_of(file)));
        let manifest =
            Manifest { scene: name_of(&self.scene), aliases: links.chain(whole).collect() };

        let (mut archive, options) = (zip::ZipWriter::new(out), SimpleFileOptions::DEFAULT);
        let options = options.compression_method(zip::CompressionMethod::Stored);
        archive.start_file(MANIFEST, options)?;
        serde_json::to_writer(&mut archive, &manifest)?;
        for file in &self.files {
            let named = |error: io::Error| io::Error::other(format!("{}: {error}", file.display()));
            let mut source = std::fs::File::open(file).map_err(named)?;
            let is_large = source.metadata()?.len() >= u32::MAX.into();
            archive
                .start_file(format!("{FILES}{}", name_of(file)), options.large_file(is_large))?;
            io::copy(&mut source, &mut archive)?;
        }
        archive.set_comment(MARK)?;
        archive.finish()?.flush()
    }
}
