//! Where reports go. A file is replaced whole or not at all, and never if it is an input.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bootdiff::{Error, Format, Loader, Report, Timeline};
use tempfile::NamedTempFile;

use super::args::Writing;
use super::terminal::{self, Terminal};

const IS_INPUT: &str = "it is an input, and will not be overwritten; choose another file";

#[derive(Default)]
pub struct Outputs {
    pub verbose: bool,
    stdout: Option<Format>,
    files: Vec<OutputFile>,
}

struct OutputFile {
    format: Format,
    /// As the user wrote it.
    name: PathBuf,
    /// Behind any links. Nothing for a device or a pipe, which is written in place.
    file: Option<PathBuf>,
}

impl Outputs {
    /// Finds what can be wrong with the outputs before a long read, and not after it.
    pub fn plan(writing: &Writing, formats: &[Format], inputs: &[&Path]) -> Result<Self, Error> {
        let main = writing.output.as_deref().filter(|path| *path != Path::new("-"));
        let main_format = match (writing.format, main) {
            (Some(format), _) => format,
            (None, Some(path)) => by_extension(path)?,
            (None, None) => Format::Text,
        };
        let reports = writing.report.iter().map(|(format, path)| (*format, path.as_path()));
        let mut files: Vec<OutputFile> = Vec::new();
        for (format, path) in main.map(|path| (main_format, path)).into_iter().chain(reports) {
            let target = OutputFile::new(format, path).map_err(|error| unwritable(path, &error))?;
            let problem = if !formats.contains(&format) {
                format!("this command has no {format} format; see --help for those it has")
            } else if path == Path::new("-") {
                "only the main output can go to standard output; use --format for that".into()
            } else if target.file.is_some() && inputs.iter().any(|input| is_input(path, input)) {
                IS_INPUT.into()
            } else if target.file.is_some() && files.iter().any(|other| other.file == target.file) {
                "two outputs would go to it; give each a file of its own".into()
            } else {
                files.push(target);
                continue;
            };
            return Err(Error::new(&path.to_string_lossy(), problem));
        }
        Ok(Self { verbose: writing.verbose, stdout: main.is_none().then_some(main_format), files })
    }

    /// Which files of a directory are inputs is known only once it has been read.
    pub fn spare_members(&self, path: &Path, run: &Timeline) -> Result<(), Error> {
        let members: Vec<_> = run.files().map(|file| Loader::path_of(path).join(file)).collect();
        let is_member = |path| members.iter().any(|member| is_input(path, member));
        match self.files.iter().find(|target| is_member(&target.name)) {
            Some(target) => Err(Error::new(&target.name.to_string_lossy(), IS_INPUT)),
            None => Ok(()),
        }
    }

    pub fn write_files(&self, report: &impl Report, terminal: &Terminal) -> Result<(), Error> {
        // All are written before any is put in place, so a full disk leaves every old file.
        let mut staged = Vec::new();
        for target in &self.files {
            let text =
                report.render(target.format, &terminal.file_style().verbose(self.verbose))?;
            staged.push(
                target.stage(text.as_bytes()).map_err(|error| unwritable(&target.name, &error))?,
            );
        }
        for (target, staged) in self.files.iter().zip(staged) {
            if let Some((staged, file)) = staged.zip(target.file.as_ref()) {
                staged.persist(file).map_err(|failure| unwritable(&target.name, &failure.error))?;
            }
        }
        Ok(())
    }

    pub fn show(&self, report: &impl Report, terminal: &Terminal) -> Result<(), Error> {
        let style = terminal.screen_style().verbose(self.verbose);
        let is_shown = match self.stdout {
            Some(format) => terminal::print(report.render(format, &style)?.as_bytes())?,
            None => false,
        };
        if !is_shown {
            terminal.summary(&report.summary());
        }
        Ok(())
    }
}

impl OutputFile {
    fn new(format: Format, name: &Path) -> io::Result<Self> {
        let file = match fs::metadata(name) {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // `/dev/stdout` may lead to a file that the shell has open.
            Ok(found)
                if !found.is_file()
                    || name.starts_with("/dev/fd")
                    || name.parent() == Some(Path::new("/dev")) =>
            {
                None
            }
            Ok(_) => Some(name.canonicalize()?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Some(directory(name).canonicalize()?.join(name.file_name().ok_or(error)?))
            }
            Err(error) => return Err(error),
        };
        file.as_deref().map(temporary).transpose()?;
        Ok(Self { format, name: name.to_owned(), file })
    }

    fn stage(&self, bytes: &[u8]) -> io::Result<Option<NamedTempFile>> {
        let Some(file) = &self.file else { return self.write_in_place(bytes).map(|()| None) };
        let mut staged = temporary(file)?;
        if let Ok(old) = fs::metadata(file) {
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.as_file_mut().write_all(bytes)?;
        staged.as_file().sync_all()?;
        Ok(Some(staged))
    }

    fn write_in_place(&self, bytes: &[u8]) -> io::Result<()> {
        // Opened again, a redirected stream would have a position of its own.
        match self.name.to_str() {
            Some("/dev/stdout" | "/dev/fd/1") => {
                io::stdout().write_all(bytes).and(io::stdout().flush())
            }
            Some("/dev/stderr" | "/dev/fd/2") => io::stderr().write_all(bytes),
            _ => OpenOptions::new().append(true).open(&self.name)?.write_all(bytes),
        }
    }
}

fn directory(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Beside the file, because a rename is atomic only within one file system.
fn temporary(file: &Path) -> io::Result<NamedTempFile> {
    // Opened by hand, so that it gets the usual permissions and not a temporary file's.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    tempfile::Builder::new().prefix(".bootdiff-").suffix(".tmp").make_in(directory(file), create)
}

/// Also under another name, as `PATH#2`, or as standard input.
fn is_input(output: &Path, input: &Path) -> bool {
    let Ok(handle) = same_file::Handle::from_path(output) else { return false };
    if input == Path::new("-") {
        return same_file::Handle::stdin().is_ok_and(|stdin| stdin == handle);
    }
    let input = Loader::path_of(input);
    input.is_file() && same_file::Handle::from_path(input).is_ok_and(|input| input == handle)
}

fn by_extension(path: &Path) -> Result<Format, Error> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    Ok(match &*extension {
        "yaml" | "yml" => Format::Yaml,
        "json" => Format::Json,
        "md" | "markdown" => Format::Markdown,
        "html" | "htm" => Format::Html,
        "xml" => Format::Junit,
        "trace" => Format::Trace,
        "otlp" => Format::Otlp,
        "txt" | "text" | "log" | "diff" | "" => Format::Text,
        _ => {
            let advice = "its extension names no format; add --format, or use .yaml, .json, .md, .html, .xml, .trace, .otlp or .txt";
            return Err(Error::new(&path.to_string_lossy(), advice));
        }
    })
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    let advice = format!(
        "cannot be written: {error}; check that its directory exists, is writable and has room"
    );
    Error::new(&path.to_string_lossy(), advice)
}
