//! The command line. Help, completions and the man page all come from these definitions.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use bootdiff::{
    Config, Diff, Error, FindingKind, Format, Matrix, Report, Schema, Source, Timeline,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ColorChoice, Parser, Subcommand};

use super::ExitStatus;

const RUNS: &str = "A run is a log, a dump of objects, a saved timeline, a directory, an archive, or - \
for standard input. PATH#2 is the second of several runs in PATH, and PATH#last the newest.";

/// Compare bootstrap runs of Kubernetes clusters: what is missing, what changed order, and where
/// the time went
#[derive(Parser)]
#[command(name = "bootdiff", version, max_term_width = 100, after_help = format!("{RUNS}

The exit status is 0 if the run passes, 1 if it fails, and 2 if it could not be judged.

Examples, in which `green` is a folder of healthy runs:
  bootdiff diff good.json today.json
  bootdiff watch green --allow-no-baseline --save --timeout 1h -- ./deploy
  bootdiff matrix clusters/*.tar.gz"))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; auto honours NO_COLOR and CLICOLOR_FORCE
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show one run, or export it
    #[command(mut_arg("format", formats(Timeline::FORMATS)), after_help = format!("{RUNS}

Examples:
  bootdiff timeline kube-apiserver.log
  bootdiff timeline logs.tar.gz -o baseline.yaml
  journalctl -u k3s | bootdiff timeline - --verbose"))]
    Timeline {
        /// The run to show
        run: PathBuf,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        notes: Notes,
        #[command(flatten)]
        writing: Writing,
    },
    /// Add a healthy run to a folder of baselines
    #[command(after_help = format!("{RUNS}

Examples:
  bootdiff save today.json green --keep 10 --meta commit=4f2a9c1
  bootdiff diff green tomorrow.json"))]
    Save {
        /// The run to save; it is refused if it shows that something failed or is unfinished
        run: PathBuf,
        /// The folder of baselines; it is created if it does not exist
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Keep only this many of the newest saved runs [default: keep all]
        #[arg(long, value_name = "N", value_parser = at_least_one)]
        keep: Option<NonZeroUsize>,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        notes: Notes,
    },
    /// Compare a run with one or more healthy baselines
    #[command(override_usage = "bootdiff diff [OPTIONS] <BASELINE>... <CANDIDATE>", mut_arg("format", formats(Diff::FORMATS)), after_help = format!("{RUNS}

Examples, in which `green` is a folder of healthy runs:
  bootdiff diff good.json today.json
  bootdiff diff green today.log --report junit=bootdiff.xml
  bootdiff diff good.log today.log --fail-on missing,not-reached -o report.html"))]
    Diff {
        /// The baselines, and last the candidate that is judged. Baselines are healthy runs, or a folder of them; several tell how much each time usually varies
        // As two arguments, they could have no flag between them.
        #[arg(required = true, value_name = "RUN")]
        runs: Vec<PathBuf>,
        /// If the baselines do not exist yet, judge only the run's health and say so
        #[arg(long)]
        allow_no_baseline: bool,
        /// Add the run to this folder whether it is healthy or not, for `bootdiff matrix`; the newest 500 are kept
        #[arg(long, value_name = "FOLDER")]
        history: Option<PathBuf>,
        #[command(flatten)]
        gate: Gate,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        notes: Notes,
        #[command(flatten)]
        writing: Writing,
    },
    /// Run a deployment, record it, and judge it against the baselines
    #[cfg(all(feature = "watch", unix))]
    #[command(
        mut_arg("format", formats(Diff::FORMATS)),
        after_help = "\
The command's output passes through, and is read as a log. Meanwhile the cluster that the kubeconfig \
names is watched. It need not exist yet, and bootdiff only reads from it. The watch ends when the \
command has ended and everything that the baselines have has stayed ready for --settle.

Examples, in which `green` is a folder of healthy runs:
  bootdiff watch green --allow-no-baseline --save --give-up-after 10m --timeout 1h -- ./deploy
  bootdiff watch green --allow-no-baseline --timeout 30m --report junit=bootdiff.xml"
    )]
    Watch(Box<Watch>),
    /// Compare many runs with each other, and find the odd ones
    #[command(mut_arg("format", formats(Matrix::FORMATS)), after_help = format!("{RUNS}

Examples:
  bootdiff matrix clusters/*.log
  bootdiff matrix clusters/*.log --reference known-good.log
  bootdiff matrix green --fail-on shift,trend -o trend.html"))]
    Matrix {
        /// Two or more runs, or a folder of them; list the oldest first to find changes over time
        #[arg(required = true, value_name = "RUN")]
        runs: Vec<PathBuf>,
        /// Judge every run against this one, which is known to be good
        #[arg(long, value_name = "RUN")]
        reference: Option<PathBuf>,
        #[command(flatten)]
        gate: Gate,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        writing: Writing,
    },
    /// Print the JSON Schema of a document or of the configuration
    #[command(after_help = "Examples:\n  bootdiff schema config > bootdiff.schema.json")]
    Schema {
        /// The document whose schema to print
        #[arg(value_parser = one_of(Schema::ALL))]
        document: Schema,
    },
    /// Print a shell's completion script
    #[command(after_help = "Examples:
  bootdiff completions bash > ~/.local/share/bash-completion/completions/bootdiff
  bootdiff completions fish > ~/.config/fish/completions/bootdiff.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Examples:\n  bootdiff man | man -l -")]
    Man,
}

#[cfg(all(feature = "watch", unix))]
#[derive(Args)]
pub struct Watch {
    /// Runs that were healthy, or a folder of them; without any, only the run's health is judged
    #[arg(value_name = "BASELINE")]
    pub baselines: Vec<PathBuf>,
    /// The command that deploys; without one, only the cluster is watched
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<std::ffi::OsString>,
    /// If the baselines do not exist yet, judge only the run's health and say so
    #[arg(long)]
    pub allow_no_baseline: bool,
    /// The cluster's kubeconfig, which may appear or change later [default: $KUBECONFIG or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The context to use [default: the kubeconfig's current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// Watch only this namespace; can be repeated [default: all, or the context's if the account may see no more]
    #[arg(long, short, value_name = "NAME", value_parser = namespace)]
    pub namespace: Vec<String>,
    /// Stop the command and fail once a component is this far past its end in the slowest baseline
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub give_up_after: Option<Duration>,
    /// Stop the command and fail if the run has not ended after this long
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub timeout: Option<Duration>,
    /// Quote the last lines of each container that has failed; a log can hold anything
    #[arg(long)]
    pub pod_logs: bool,
    /// How long everything must stay ready after the command has ended
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, default_value = "10s")]
    pub settle: Duration,
    /// Add the run to the folder of baselines if it is healthy, even if it was slower
    #[arg(long)]
    pub save: bool,
    /// With --save, keep only this many of the newest saved runs [default: keep all]
    #[arg(long, value_name = "N", value_parser = at_least_one, requires = "save")]
    pub keep: Option<NonZeroUsize>,
    /// Write the run's timeline to this file, even if the run fails or is stopped; its extension gives the format
    #[arg(long, value_name = "FILE")]
    pub timeline: Option<PathBuf>,
    /// Add the run to this folder whether it is healthy or not, for `bootdiff matrix`; the newest 500 are kept
    #[arg(long, value_name = "FOLDER")]
    pub history: Option<PathBuf>,
    #[command(flatten)]
    pub gate: Gate,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub notes: Notes,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Gate")]
pub struct Gate {
    /// The kinds of finding that make the run fail, separated by commas
    /// [default: failed,not-reached,not-seen,missing,outage,moved,slower,drift,over-budget,unchecked]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = kind_or_none())]
    fail_on: Vec<Option<FindingKind>>,
    /// A duration must change by at least this much to be reported [default: 20s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    min_delta: Option<Duration>,
    /// A duration must also change by this percentage of the shorter of the two times [default: 15]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_percent: Option<f64>,
    /// With auto, a slowdown passes if healthy runs vary by as much; with off, only --min-delta and --min-percent decide [default: auto]
    #[arg(long, value_parser = PossibleValuesParser::new(["auto", "off"]).map(|word| word == "auto"))]
    noise: Option<bool>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub struct Notes {
    /// A note to save and show with the run, such as commit=4f2a9c1; can be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub meta: Vec<(String, String)>,
    /// When the deployment began, in a cluster that existed before, such as 2026-03-02T09:00:00Z; only what was rolled out from then on is timed
    #[arg(long, value_name = "TIME", value_parser = instant)]
    pub since: Option<SystemTime>,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// The configuration [default: ./bootdiff.yaml, if present]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read only this source of each run [default: all that it has]
    #[arg(long, value_parser = one_of(Source::ALL))]
    pub source: Option<Source>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// The format of the main output [default: text, or by the extension of --output]
    #[arg(long, short)]
    pub format: Option<Format>,
    /// Write the main output to a file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write another report to a file, besides the main output; can be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report)]
    pub report: Vec<(Format, PathBuf)>,
    /// Show every component with its milestones, and all errors that the logs report
    #[arg(long, short)]
    pub verbose: bool,
}

/// Prints help or the mistake, if that is all there is to do.
pub fn parse() -> Result<Cli, ExitStatus> {
    Cli::try_parse().map_err(|error| {
        if !error.use_stderr() {
            let _ = error.print();
            return ExitStatus::Pass;
        }
        super::terminal::usage_error(&error.render().to_string());
        ExitStatus::Trouble
    })
}

impl Gate {
    pub fn override_in(&self, config: &mut Config) -> Result<(), Error> {
        if self.fail_on.len() > 1 && self.fail_on.contains(&None) {
            return Err(Error::new(
                "--fail-on",
                "`none` cannot stand beside other kinds; give one or the other",
            ));
        } else if !self.fail_on.is_empty() {
            config.set_fail_on(self.fail_on.iter().flatten().copied());
        }
        if let Some(counts) = self.noise {
            config.set_noise(counts);
        }
        if let Some(delta) = self.min_delta {
            config.set_min_delta(delta);
        }
        self.min_percent.map_or(Ok(()), |percent| config.set_min_percent(percent))
    }
}

fn names<T: Display>(choices: &[T]) -> impl Iterator<Item = String> {
    choices.iter().map(T::to_string)
}

fn one_of<T>(choices: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Display + FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names(choices)).try_map(|name| name.parse())
}

fn formats(all: &'static [Format]) -> impl Fn(Arg) -> Arg {
    move |format| format.value_parser(one_of(all))
}

fn kind_or_none() -> impl TypedValueParser<Value = Option<FindingKind>> {
    PossibleValuesParser::new(names(FindingKind::ALL).chain(["none".into()]))
        .map(|name| name.parse().ok())
}

fn instant(written: &str) -> Result<SystemTime, &'static str> {
    let time = chrono::DateTime::parse_from_rfc3339(written)
        .map_err(|_| "write a date, a time and a zone, as `date -u +%FT%TZ` prints them")?;
    Some(time.into()).filter(|time| *time <= SystemTime::now()).ok_or("this is in the future, so everything would count as untouched; check its date and its zone")
}

fn at_least_one(written: &str) -> Result<NonZeroUsize, &'static str> {
    written.parse().map_err(|_| "write a whole number of at least 1")
}

fn percent(written: &str) -> Result<f64, &'static str> {
    written.trim_end_matches('%').parse().map_err(|_| "write a number, such as 15")
}

fn key_and_value(written: &str) -> Result<(String, String), &'static str> {
    let pair = written.split_once('=').filter(|(key, _)| !key.is_empty());
    pair.map(|(key, value)| (key.into(), value.into()))
        .ok_or("write a key and a value, such as commit=4f2a9c1")
}

fn report(written: &str) -> Result<(Format, PathBuf), String> {
    match written.split_once('=') {
        Some((format, file)) if !file.is_empty() => {
            Ok((format.parse().map_err(|e: Error| e.to_string())?, file.into()))
        }
        _ => Err("write a format and a file, such as junit=report.xml".into()),
    }
}

#[cfg(all(feature = "watch", unix))]
fn namespace(name: &str) -> Result<String, &'static str> {
    let is_label = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if name.is_empty() || !name.chars().all(is_label) {
        return Err(
            "a namespace has only small letters, digits and `-`; repeat the flag for several",
        );
    }
    Ok(name.into())
}
