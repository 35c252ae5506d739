//! JUnit XML: one case for each component, passing ones too, under a name that stays the same.

use std::collections::HashSet;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::EncodeError;
use crate::base::{Micros, Text};
use crate::model::{Finding, Warning};
use crate::report::wording::entry::Entry;
use crate::report::wording::{changes, diagnosis, words};
use crate::report::{Diff, Matrix};

pub fn diff(diff: &Diff) -> Result<String, EncodeError> {
    let rows = diff.comparison.rows.iter().map(|row| (&row.name, row.times.candidate));
    let mut suite = suite("bootdiff", rows, diff.findings());
    if !changes::untold(diff).is_empty() {
        suite.set_system_out(Vec::from_iter(changes::sentences(&changes::untold(diff))).join("\n"));
    }
    document(vec![suite], diff.warnings())
}

pub fn matrix(matrix: &Matrix) -> Result<String, EncodeError> {
    let suites = matrix.runs().enumerate().map(|(index, (label, findings))| {
        let rows =
            matrix.rows.iter().filter_map(|row| Some((&row.name, row.cells.get(&index)?.duration)));
        suite(&format!("bootdiff.{label}"), rows, findings)
    });
    document(suites.collect(), matrix.warnings())
}

fn document(mut suites: Vec<TestSuite>, warnings: &[Warning]) -> Result<String, EncodeError> {
    if let Some(first) = suites.first_mut()
        && !warnings.is_empty()
    {
        first
            .set_system_err(warnings.iter().map(Warning::to_string).collect::<Vec<_>>().join("\n"));
    }
    let mut report = Report::new("bootdiff");
    report.add_test_suites(suites);
    Ok(report.to_string()?)
}

fn suite<'a>(
    name: &str,
    rows: impl Iterator<Item = (&'a Text, Option<Micros>)>,
    findings: &'a [Finding],
) -> TestSuite {
    let mut by_component = words::by_component(findings);
    let stops = findings.iter().filter(|finding| finding.culprit().is_some());
    let unreached: HashSet<_> = stops.flat_map(|finding| &finding.components).collect();
    let mut suite = TestSuite::new(name);
    for (component, duration) in rows {
        let mut case = case(name, component, &by_component.remove(component).unwrap_or_default());
        if unreached.contains(component) && matches!(case.status, TestCaseStatus::Success { .. }) {
            case.status = TestCaseStatus::skipped();
            case.status.set_message("not reached");
        }
        case.time = duration.map(Micros::to_duration);
        suite.add_test_case(case);
    }
    let has_no_row = |finding: &&Finding| {
        words::subjects(finding).iter().all(|name| by_component.contains_key(name))
    };
    let others: Vec<_> = findings.iter().filter(has_no_row).collect();
    suite.add_test_case(case(name, Matrix::WHOLE_RUN, &others));
    suite
}

fn case(class: &str, name: &str, findings: &[&Finding]) -> TestCase {
    let entries: Vec<_> = findings.iter().map(|finding| Entry::plain(finding)).collect();
    let description = entries.iter().flat_map(Entry::text).collect::<Vec<_>>().join("\n");
    let mut case = TestCase::new(name, TestCaseStatus::success());
    if let Some(failing) = findings.iter().find(|finding| finding.fails) {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status
            .set_type(failing.kind.to_string())
            .set_message(diagnosis::sentence(failing))
            .set_description(description);
    } else if !description.is_empty() {
        case.set_system_out(description);
    }
    case.set_classname(class);
    case
}
