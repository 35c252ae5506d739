//! What every target does with the runs that it gets.

use bootdiff::{Config, Diff, FindingKind, Format, Matrix, Report, Style, Timeline};

/// Renders every format, and checks that no outside text is left active in it.
pub fn render<R: Report>(report: &R) {
    for &format in R::FORMATS {
        let rendered = report.render(format, &Style::default().width(60).verbose(true));
        // A run without dates is refused in this format.
        let text =
            if format == Format::Otlp { rendered.unwrap_or_default() } else { rendered.unwrap() };
        assert!(!text.contains(|c: char| c.is_control() && c != '\n') && !text.contains("##["));
        assert!(
            format == Format::Github
                || !text.lines().any(|line| line.trim_start().starts_with("::"))
        );
    }
    report.render(Format::Text, &Style::default()).unwrap();
}

/// A run must survive being saved, and must equal itself.
pub fn one(run: &Timeline, config: &Config) {
    // A run without dates is refused in this format.
    _ = run.render(Format::Otlp, &Style::default());
    let saved = run.render(Format::Yaml, &Style::default()).unwrap();
    let again = config.loader().read("saved", saved.as_bytes()).unwrap();
    assert_eq!(again.render(Format::Yaml, &Style::default()).unwrap(), saved);
    if let Ok(diff) = Diff::new(&[again], run, config) {
        assert!(diff.findings().iter().all(|finding| finding.kind() == FindingKind::Failed));
    }
}

pub fn many(runs: &[Timeline], config: &Config) {
    if let Some((candidate, baselines)) = runs.split_last() {
        _ = Diff::new(baselines, candidate, config).inspect(render);
        _ = Matrix::new(runs, config).inspect(render);
    }
}
