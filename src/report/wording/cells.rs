//! The cells of the tables: durations and their changes.

use crate::base::{Both, Measure, Micros};
use crate::model::{Detail, Finding, FindingKind, Sides};
use crate::report::{MatrixRow, Paired, Row};
use crate::timeline::{Basis, Component};
pub fn duration(duration: Option<Micros>) -> String {
    duration.map_or("?".into(), |duration| duration.to_string())
}
pub fn median(row: &MatrixRow) -> String {
    if row.is_untouched {
        "untouched".into()
    } else {
        duration(row.usual.map(|usual| usual.median))
    }
}
/// A component's duration, or the least that it can be.
pub fn length(component: &Component) -> String {
    match component.basis {
        _ if component.is_untouched => "untouched".into(),
        Some(Basis::Open) if component.at_least() >= Micros::SECOND => {
            format!("≥{}", component.at_least())
        }
        _ => duration(component.known_length()),
    }
}
/// A row's baseline, candidate and change. A run that lacks the component leaves a blank.
pub fn durations(row: &Row) -> [String; 3] {
    let cells = row.times.zip(row.is_untouched).zip(Both::new(Sides::Candidate, Sides::Baseline));
    let shown = cells.map(|((time, is_untouched), only_other)| match is_untouched {
        _ if row.sides == only_other => String::new(),
        true => "untouched".into(),
        false => duration(time),
    });
    let spread = row.spread.map(|spread| format!(" ±{}", spread.deviation)).unwrap_or_default();
    [shown.baseline + &spread, shown.candidate, row.delta.map(Micros::signed).unwrap_or_default()]
}
/// The same with the numbers of a component's finding, so that a delay has one number everywhere. One in which a
/// run stopped is held against its whole usual time.
pub fn durations_beside(row: &Row, findings: &[&Finding]) -> [String; 3] {
    let stopped = |finding: &&Finding| match (&finding.detail, finding.culprit()) {
        (_, Some((_, stop))) => {
            Some([duration(stop.usual), format!("≥{}", duration(stop.stuck_for)), String::new()])
        }
        (Detail::Failure(failure), _) if finding.is_proven() => {
            Some([duration(failure.usual), failure.after.to_string(), String::new()])
        }
        (Detail::Change(change), _) if finding.kind == FindingKind::Slower => {
            let Measure { baseline, candidate, delta } = change.measure;
            let spread = change
                .spread
                .filter(|spread| spread.runs > 1)
                .map(|spread| format!(" ±{}", spread.deviation));
            Some([
                format!("{baseline}{}", spread.unwrap_or_default()),
                candidate.to_string(),
                delta.signed(),
            ])
        }
        _ => None,
    };
    findings.iter().find_map(stopped).unwrap_or_else(|| durations(row))
}
pub fn paired(paired: &Paired) -> [String; 3] {
    let Both { baseline: old, candidate: new } = &paired.times;
    let shown = |time: &Option<Micros>| time.map(|time| time.to_string()).unwrap_or_default();
    [
        shown(old),
        shown(new),
        old.zip(*new).map(|(old, new)| (new - old).signed()).unwrap_or_default(),
    ]
}
pub fn paired_mark(paired: &Paired) -> char {
    match (paired.times.baseline, paired.times.candidate) {
        (Some(_), None) => '-',
        (None, Some(_)) => '+',
        _ => ' ',
    }
}
