//! Workflow commands that GitHub Actions shows as annotations.

use std::borrow::Cow;

use super::Report;
use crate::base::{clipped, counted};
use crate::model::{Finding, Warning};
use crate::report::wording::entry::Entry;
use crate::report::wording::{changes, diagnosis, fold, story, summary, verdict, words};
use crate::report::{Diff, Matrix};

/// GitHub drops what is over ten of one severity in a step, and cuts a message at 4,096.
const PER_SEVERITY: usize = 10;
const MESSAGE_CHARS: usize = 3000;
const TITLE_CHARS: usize = 200;

struct Annotation {
    title: String,
    message: String,
}

pub fn diff(diff: &Diff) -> String {
    let findings =
        fold::folded(diff.findings()).into_iter().map(|finding| (String::new(), finding));
    let changed = Some(Vec::from_iter(changes::sentences(&changes::untold(diff))).join("\n"))
        .filter(|text| !text.is_empty());
    commands(
        findings,
        &diff.pertinent_warnings(),
        changed.into_iter().chain(summary::notes(diff, false)).collect(),
    ) + &diff.summary()
        + "\n"
}

pub fn matrix(matrix: &Matrix) -> String {
    let findings = matrix.runs().flat_map(|(label, all)| {
        fold::folded(all.iter().filter(|found| found.fails || !verdict::is_course(found)))
            .into_iter()
            .map(move |finding| (format!("{label}: "), finding))
    });
    let story = story::of(matrix).into_iter().map(|statement| statement.text);
    commands(findings, matrix.warnings(), story.collect()) + &matrix.summary() + "\n"
}

fn commands<'a>(
    findings: impl Iterator<Item = (String, Cow<'a, Finding>)>,
    warnings: &[Warning],
    notes: Vec<String>,
) -> String {
    let mut errors = Vec::new();
    let mut notices: Vec<_> =
        notes.into_iter().map(|message| Annotation { title: "bootdiff".into(), message }).collect();
    for (run, finding) in findings {
        let entry = Entry::plain(&finding);
        let subject = format!("{run}{}", entry.subject);
        // The first line is all that a list of annotations shows, so it has the cause.
        let lines = Vec::from_iter(entry.lines.iter().map(|(_, line)| format!("\n{line}")));
        let lead = if finding.is_of_the_command() { run } else { format!("{subject}: ") };
        let annotation = Annotation {
            title: format!("{subject}: {}", words::label(&finding)),
            message: format!("{lead}{}{}", diagnosis::sentence(&finding), lines.concat()),
        };
        if finding.fails { &mut errors } else { &mut notices }.push(annotation);
    }
    let warning = |w: &Warning| Annotation {
        title: format!("bootdiff: {}", w.code()),
        message: w.message.to_string(),
    };
    let warnings = warnings.iter().map(warning).collect();
    [("error", errors), ("warning", warnings), ("notice", notices)]
        .into_iter()
        .flat_map(of_severity)
        .collect()
}

fn of_severity(
    (severity, mut annotations): (&str, Vec<Annotation>),
) -> impl Iterator<Item = String> {
    if annotations.len() > PER_SEVERITY {
        let rest = annotations.split_off(PER_SEVERITY - 1);
        let lines: Vec<_> =
            rest.iter().filter_map(|annotation| annotation.message.lines().next()).collect();
        let title = format!("bootdiff: {}", counted(rest.len(), &format!("more {severity}")));
        annotations.push(Annotation { title, message: lines.join("\n") });
    }
    annotations.into_iter().map(move |Annotation { title, message }| {
        let title = escaped(&clipped(&title, TITLE_CHARS)).replace(':', "%3A").replace(',', "%2C");
        format!("::{severity} title={title}::{}\n", escaped(&clipped(&message, MESSAGE_CHARS)))
    })
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
