//! GitHub-flavoured Markdown, for a pull request or a job summary.

use super::Report;
use crate::base::{Measure, clipped, counted};
use crate::compare::gate;
use crate::model::{Finding, Run, THE_COMMAND, Verdict, Warning};
use crate::report::wording::entry::{Entry, Weight};
use crate::report::wording::{cells, changes, fold, runs, story, summary, verdict, words};
use crate::report::{Diff, Matrix, Row};
use crate::timeline::Timeline;

/// A comment may have 65,536 characters, and a report has up to three tables and its warnings.
const TABLE_BYTES: usize = 16_000;
const QUOTED_FINDINGS: usize = 4;
const WARNINGS: usize = 12;
const FAULTS: usize = 60;
/// More runs than this get a summary in place of a column each.
const COLUMNS: usize = 8;

pub fn timeline(timeline: &Timeline) -> String {
    let rows = timeline
        .components()
        .map(|c| vec![escaped(&c.name), c.start.to_string(), cells::length(c)]);
    let about = [vec![runs::origin(&timeline.run)], runs::particulars(&timeline.run)].concat();
    let (title, about) = (escaped(timeline.label()), escaped(&about.join(", ")));
    let outages = timeline.milestones().filter_map(words::outage);
    let faults = timeline.faults().map(words::fault).chain(outages).take(FAULTS);
    let notes = paragraphs(faults.chain(summary::critical_path(timeline.schedule())));
    let mut table = table(&["Component", "Start", "Duration"], 1, rows);
    let wins: String =
        summary::wins(timeline).iter().map(|win| format!("1. {}\n", escaped(win))).collect();
    if !wins.is_empty() {
        table += &format!("\n**{}**\n\n{wins}", summary::WINS);
    }
    let (summary, warnings) = (escaped(&timeline.summary()), warnings(timeline.warnings()));
    format!("### bootdiff: {title}\n\n{about}, {summary}.\n\n{notes}{warnings}{table}")
}

pub fn diff(diff: &Diff) -> String {
    let mut out = heading(diff.verdict(), &verdict::of_diff(diff));
    let runs = summary::labels(diff).zip(summary::particulars(diff));
    let runs = runs.map(|(label, particulars)| run(&label, &particulars));
    out += &format!("{} against {}", runs.candidate, runs.baseline);
    if summary::has_ledger(diff) {
        let Measure { baseline, candidate, delta } = diff.comparison.ledger.total;
        out += &format!(
            ": {} {baseline} → {candidate} ({})",
            summary::total_title(diff),
            delta.signed()
        );
    }
    out += &format!(".{}\n\n", link(&diff.candidate.run));
    out += &warnings(&diff.pertinent_warnings());
    if !diff.findings().is_empty() {
        let rows = fold::folded(diff.findings()).into_iter().map(|found| finding(&found));
        out += &table(&["Gate", "Component", "Finding"], 3, rows);
        out += "\n";
        out += &quotes(words::gravest_first(diff.findings()));
    }
    if !changes::untold(diff).is_empty() {
        let rows = changes::lines(&changes::untold(diff), changes::LINES)
            .into_iter()
            .map(|(whose, what)| vec![escaped(&whose), escaped(&what)]);
        out += &(table(&["Component", changes::TITLE], 2, rows) + "\n");
    }
    out += &paragraphs(summary::premises(diff, false).chain(summary::notes(diff, false)));
    if let Some(lines) = gate::accepting(diff.findings()) {
        // Indented, since no name can end such a block as it could a fence.
        let block: String =
            lines.lines().map(|line| format!("    {}\n", line.replace('<', "\\u003c"))).collect();
        out += &folded("To accept these changes, add to bootdiff.yaml", &block);
    }
    let ledger: Vec<_> = summary::ledger(diff, 8)
        .iter()
        .map(|(name, delta)| vec![escaped(name), delta.signed()])
        .collect();
    if !ledger.is_empty() && summary::has_ledger(diff) {
        out +=
            &folded("Where the time went", &table(&["Component", "Change"], 1, ledger.into_iter()));
    }
    let findings = words::by_component(diff.findings());
    let cells = |row: &Row| {
        let beside = findings.get(&row.name).map_or(&[][..], Vec::as_slice);
        [escaped(&row.name)].into_iter().chain(cells::durations_beside(row, beside)).collect()
    };
    let rows = diff.comparison.rows.iter().map(cells);
    let header = ["Component", "Baseline", "Candidate", "Change"];
    out + &folded("All components", &table(&header, 1, rows))
}

pub fn matrix(matrix: &Matrix) -> String {
    let mut out = heading(matrix.verdict(), &verdict::of_matrix(matrix));
    for statement in story::of(matrix).iter().take(FAULTS) {
        let link = statement.run.map(link).unwrap_or_default();
        out += &format!("- {}{link}\n", escaped(&clipped(&statement.text, 500)));
    }
    out += "\n";
    out += &paragraphs(summary::names_of_runs(matrix, COLUMNS));
    out += &warnings(matrix.warnings());
    let mut findings = Vec::new();
    for (run, judged) in matrix.runs.iter().enumerate() {
        findings.extend(story::untold(matrix, run).into_iter().map(|found| (&*judged.run, found)));
    }
    findings.sort_by_key(|(_, finding)| finding.gravity());
    if !findings.is_empty() {
        let quotes = quotes(findings.iter().map(|(_, found)| &**found));
        let rows = findings.into_iter().map(|(run, found)| {
            [vec![escaped(&runs::name(run)) + &link(run)], finding(&found)].concat()
        });
        out += &(table(&["Run", "Gate", "Component", "Finding"], 4, rows) + "\n" + &quotes);
    }
    let shown = matrix.runs().take(if matrix.runs.len() <= COLUMNS { COLUMNS } else { 0 });
    let labels: Vec<_> = shown.map(|(label, _)| escaped(label)).collect();
    let mut header = vec!["Component", "Median", "Fastest", "Slowest"];
    header.extend(labels.iter().map(String::as_str));
    let rows = matrix.all_rows().map(|row| {
        let usual = row.usual.map(|usual| [usual.median, usual.fastest, usual.slowest].map(Some));
        let usual = usual.unwrap_or_default();
        let cells = (0..labels.len()).map(|run| row.cell(run)).map(|cell| match cell.finding {
            _ if !cell.is_present => "absent".into(),
            Some((_, true)) => format!("**{}**", cells::duration(cell.duration)),
            _ => cells::duration(cell.duration),
        });
        [escaped(&row.name)].into_iter().chain(usual.map(cells::duration)).chain(cells).collect()
    });
    out + &folded("Durations", &table(&header, 1, rows))
}

fn heading(verdict: Verdict, summary: &[String]) -> String {
    format!("### bootdiff: {} · {}\n\n", verdict::word(verdict), escaped(&summary.join("; ")))
}

fn run(label: &str, particulars: &[String]) -> String {
    let about = if particulars.is_empty() {
        String::new()
    } else {
        format!(" ({})", particulars.join(", "))
    };
    format!("**{}**{}", escaped(label), escaped(&clipped(&about, 300)))
}

fn link(run: &Run) -> String {
    runs::link(run).map(|url| format!(" [job]({url})")).unwrap_or_default()
}

fn paragraphs(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| escaped(&clipped(&line, 500)) + "\n\n").collect()
}

fn finding(finding: &Finding) -> Vec<String> {
    let mut entry = Entry::plain(finding);
    entry.lines.retain(|(weight, _)| *weight != Weight::Quote);
    let text = entry.text().map(escaped).collect::<Vec<_>>().join("<br>");
    vec![if finding.fails { "**fails**" } else { "passes" }.into(), escaped(&entry.subject), text]
}

/// The last lines of what failed, each in a block of code. Its fence is longer than any in the text.
fn quotes<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut out = String::new();
    for finding in findings
        .into_iter()
        .filter(|finding| !finding.last_words().is_empty())
        .take(QUOTED_FINDINGS)
    {
        let lines = finding.last_words().join("\n");
        let longest = lines.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let name =
            if finding.is_of_the_command() { THE_COMMAND.into() } else { words::subject(finding) };
        let fence = "`".repeat((longest + 1).max(3));
        out +=
            &format!("What **{}** said last:\n\n{fence}text\n{lines}\n{fence}\n\n", escaped(&name));
    }
    out
}

fn warnings(warnings: &[Warning]) -> String {
    let line = |warning: &Warning| {
        format!("> **{}**: {}\n\n", warning.code(), escaped(&clipped(&warning.message, 300)))
    };
    let more = warnings.len().checked_sub(WARNINGS).filter(|&more| more > 0);
    let more = more.map(|more| format!("> And {}.\n\n", counted(more, "more warning")));
    warnings.iter().take(WARNINGS).map(line).chain(more).collect()
}

fn folded(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// The first `text_columns` are aligned left, and the others right.
fn table(
    header: &[&str],
    text_columns: usize,
    mut rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let rule: Vec<_> =
        (0..header.len()).map(|column| if column < text_columns { "---" } else { "--:" }).collect();
    let mut out = format!("| {} |\n| {} |\n", header.join(" | "), rule.join(" | "));
    while let Some(row) = rows.next() {
        let line = format!("| {} |\n", row.join(" | "));
        if out.len() + line.len() > TABLE_BYTES {
            let more = counted(rows.count() + 1, "more row");
            return out + &format!("\nAnd {more}; the JSON report has them all.\n");
        }
        out += &line;
    }
    out
}

fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // The joiner keeps a name from notifying someone or linking an issue.
            '@' | '#' => out.extend([c].into_iter().chain("&#8288;".chars())),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out.replace("://", ":&#8288;//").replace("www.", "www&#8288;.")
}
