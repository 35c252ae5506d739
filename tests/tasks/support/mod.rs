//! Short ways to say what a test does and what it expects.

pub mod envelopes;
pub mod log;
pub mod objects;
#[cfg(all(feature = "watch", unix))]
pub mod server;
pub mod simulation;

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bootdiff::{Config, Diff, Format, Report, Style, Timeline};
use serde_json::Value;

pub use self::log::Log;

pub const NONE: [&str; 0] = [];

pub fn full() -> Log {
    Log::sample("full")
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn testdata(name: &str) -> PathBuf {
    root().join("testdata").join(name)
}

pub fn load(name: &str) -> Timeline {
    Config::default().loader().load(testdata(name)).unwrap()
}

/// The text of a file in `testdata/recorded`.
pub fn recorded(name: &str) -> String {
    let bytes = fs::read(testdata("recorded").join(name)).unwrap();
    let mut text = String::new();
    if name.ends_with(".gz") {
        flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
        return text;
    }
    String::from_utf8(bytes).unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes.as_ref(), ruzstd::encoding::CompressionLevel::Fastest)
}

pub fn xz(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn config(yaml: &str) -> Config {
    Config::parse("bootdiff.yaml", yaml).unwrap()
}

pub fn read_with(config: &Config, bytes: impl AsRef<[u8]>) -> Timeline {
    config.loader().read("run.log", bytes.as_ref()).unwrap()
}

pub fn read(bytes: impl AsRef<[u8]>) -> Timeline {
    read_with(&Config::default(), bytes)
}

pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Config::default().loader().read("run.log", bytes.as_ref()).unwrap_err().to_string()
}

pub fn render(report: &impl Report, format: Format) -> String {
    report.render(format, &Style::default()).unwrap()
}

pub fn json(report: &impl Report) -> Value {
    serde_json::from_str(&render(report, Format::Json)).unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The item of a list whose `key` is `name`.
pub fn find<'a>(items: &'a Value, key: &str, name: &str) -> &'a Value {
    list(items)
        .iter()
        .find(|item| item[key] == name)
        .unwrap_or_else(|| panic!("no {name} in {items:#}"))
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 0.1, "{value} is not about {expected}");
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// What a run says, without where it says it.
pub fn facts(timeline: &Timeline) -> Vec<String> {
    let document = json(timeline);
    let milestones = list(&document["milestones"])
        .iter()
        .map(|m| format!("{} {} {}", m["at"], m["name"], m["component"]));
    milestones
        .chain(
            list(&document["evidence"])
                .iter()
                .map(|e| format!("{} {} {}", e["at"], e["count"], e["message"])),
        )
        .collect()
}

pub fn codes(warnings: &[bootdiff::Warning]) -> Vec<&'static str> {
    warnings.iter().map(bootdiff::Warning::code).collect()
}

pub fn diff_texts(yaml: &str, baselines: &[String], candidate: &str) -> Diff {
    let config = config(yaml);
    let baselines: Vec<_> = baselines.iter().map(|text| read_with(&config, text)).collect();
    Diff::new(&baselines, &read_with(&config, candidate), &config).unwrap()
}

pub fn diff_with(yaml: &str, baseline: &Log, candidate: &Log) -> Diff {
    diff_texts(yaml, &[baseline.text()], &candidate.text())
}

pub fn diff(baseline: &Log, candidate: &Log) -> Diff {
    diff_with("", baseline, candidate)
}

pub fn diff_files(baseline: &str, candidate: &str) -> Diff {
    Diff::new(&[load(baseline)], &load(candidate), &Config::default()).unwrap()
}

/// The two runs of a folder in `testdata/made/pairs`.
pub fn made_pair(name: &str) -> Result<Diff, bootdiff::Error> {
    let mut files: Vec<_> = fs::read_dir(testdata("made/pairs").join(name))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    files.sort();
    let runs = Config::default().loader().load_all(&files)?;
    Diff::new(&runs[..1], &runs[1], &Config::default())
}

/// Two recordings of the stack that is applied all at once.
pub fn eager(baseline: &str, candidate: &str) -> Diff {
    diff_files(
        &format!("recorded/eager/{baseline}.json.gz"),
        &format!("recorded/eager/{candidate}.json.gz"),
    )
}

/// Each doubted finding as `kind components: doubt`.
pub fn doubts(diff: &Diff) -> Vec<String> {
    let document = json(diff);
    let lines = found(diff).into_iter().zip(list(&document["findings"]));
    lines
        .filter_map(|(line, finding)| {
            Some(format!("{}: {}", line.trim_matches(['(', ')']), finding["doubt"].as_str()?))
        })
        .collect()
}

/// Each finding as `kind components`, in brackets if it does not fail.
pub fn outline(findings: &[bootdiff::Finding]) -> Vec<String> {
    let line = |finding: &bootdiff::Finding| {
        let words: Vec<_> = [finding.kind().to_string()]
            .into_iter()
            .chain(finding.components().map(Into::into))
            .collect();
        if finding.fails() { words.join(" ") } else { format!("({})", words.join(" ")) }
    };
    findings.iter().map(line).collect()
}

pub fn found(diff: &Diff) -> Vec<String> {
    outline(diff.findings())
}

pub fn failing(diff: &Diff) -> Vec<String> {
    found(diff).into_iter().filter(|line| !line.starts_with('(')).collect()
}

/// A directory to run the program in, with the sample runs at hand.
pub struct Desk(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for name in ["stable.log", "full.log", "identity.log"] {
            fs::copy(testdata("openstack").join(name), desk.path(name)).unwrap();
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn load(&self, name: &str) -> Timeline {
        Config::default().loader().load(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> std::process::Command {
        command(self.0.path(), arguments)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The message of a call that must end in trouble, and print no result.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        let Outcome { status, out, err } = self.run(arguments);
        assert_eq!((status, &*out), (2, ""), "{err}");
        err
    }
}

pub fn command(directory: &Path, arguments: &str) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_bootdiff"));
    command.args(shlex::split(arguments).unwrap()).current_dir(directory);
    for variable in [
        "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLUMNS", "GITHUB_ACTIONS", "GITLAB_CI",
        "BUILDKITE", "JENKINS_URL",
    ] {
        command.env_remove(variable);
    }
    command
}

impl Outcome {
    pub fn of(command: &mut std::process::Command) -> Self {
        Self::from(command.output().unwrap())
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

pub fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn micros(seconds: &Value) -> i64 {
    (seconds.as_f64().unwrap() * 1e6).round() as i64
}

/// Each component with its whole seconds.
pub fn seconds(timeline: &Timeline) -> Vec<String> {
    let shown = |duration: Option<std::time::Duration>| {
        duration.map_or("?".into(), |own| own.as_secs().to_string())
    };
    timeline.durations().map(|(name, duration)| format!("{name} {}", shown(duration))).collect()
}

/// A time of one day as RFC 3339.
pub fn stamp(second: f64) -> String {
    let time = log::moment(2026, 3, 2, 9, 0)
        + chrono::TimeDelta::microseconds((second * 1e6).round() as i64);
    time.format("%Y-%m-%dT%H:%M:%S%.6fZ").to_string()
}

/// The same as `failing`, for a candidate that has fewer sources than its baseline.
pub fn failing_as_far_as_checked(diff: &Diff) -> Vec<String> {
    failing(diff).into_iter().filter(|finding| !finding.starts_with("unchecked")).collect()
}

pub fn stamped(lines: &[(f64, &str)]) -> String {
    lines.iter().map(|(second, line)| format!("{} {line}\n", stamp(*second))).collect()
}
