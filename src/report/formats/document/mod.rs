//! Fills in the documents of a diff and a matrix, whose types are in `types`.

mod finding;
pub mod types;

use self::types::{
    ComponentRow, DIFF, DiffDocument, Durations, Flaky, JudgedRun, LedgerRow, MATRIX,
    MatrixDocument, NoiseFigures, Odd, Run, Shift, Trend, Unjudged,
};
use crate::base::{Micros, Text};
use crate::compare::usual::Yardstick;
use crate::model::{self, Verdict};
use crate::report::{self, Diff, Matrix, MatrixRow, Row};
use crate::timeline::saved;

impl<'a> From<&'a model::Run> for Run<'a> {
    fn from(run: &'a model::Run) -> Self {
        Self {
            label: &run.label,
            started: saved::timeline::started(run),
            clock: run.clock.map(|clock| clock.to_string().into()),
            meta: &run.meta,
            kubernetes: run.kubernetes.as_ref(),
            source: run.source(),
            sources: run.sources(),
            files: &run.files,
            end: run.end,
        }
    }
}

fn component<'a>(diff: &Diff, row: &'a Row) -> ComponentRow<'a> {
    let drawn = diff.drawn(row).candidate;
    ComponentRow {
        name: &row.name,
        sides: row.sides,
        baseline: row.times.baseline,
        candidate: row.times.candidate,
        delta: row.delta,
        basis: drawn.and_then(|component| component.basis),
        slack: drawn.and_then(|component| component.slack),
        partial: row.is_partial,
        ignored: row.is_ignored,
        spread: row.spread,
    }
}

impl<'a> From<&'a Diff> for DiffDocument<'a> {
    fn from(diff: &'a Diff) -> Self {
        let comparison = &diff.comparison;
        let percent = |change: Micros| (change.share_of(Micros::MINUTE) * 1000.0).round() / 10.0;
        let noise = |yardstick: Yardstick| {
            let most = yardstick.allows(Micros::MINUTE);
            let seen = if diff.voters > 1 { most } else { yardstick.speed_up(Micros::MINUTE) };
            NoiseFigures { percent: percent(seen), provable_percent: percent(most) }
        };
        let ledger = comparison.ledger.rows.iter();
        let unjudged = comparison.untimed.iter().map(|(why, components)| Unjudged {
            components,
            reason: why.reason(),
            doubt: why.to_string(),
        });
        Self {
            schema: DIFF,
            verdict: diff.verdict(),
            diagnosis: diff.diagnosis(),
            baselines: diff.baselines.iter().map(|baseline| (&*baseline.run).into()).collect(),
            candidate: (&*diff.candidate.run).into(),
            names: &diff.names,
            noise: comparison.yardstick.map(noise),
            findings: diff.findings(),
            changes: &diff.changes,
            unjudged: unjudged.collect(),
            components: diff.comparison.rows.iter().map(|row| component(diff, row)).collect(),
            critical_path: comparison.traced.candidate.schedule().critical().into_iter().collect(),
            total: comparison.ledger.total,
            ledger: ledger.map(|(component, &delta)| LedgerRow { component, delta }).collect(),
            warnings: diff.warnings(),
        }
    }
}

impl<'a> From<&'a Matrix> for MatrixDocument<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        let runs = matrix.runs.iter().map(|judged| JudgedRun {
            run: (&*judged.run).into(),
            names: &judged.names,
            verdict: Verdict::of(&judged.findings),
            findings: &judged.findings,
        });
        let row = |row: &'a MatrixRow| Durations {
            name: &row.name,
            spread: row.usual,
            durations: (0..matrix.runs.len()).map(|run| row.cell(run).duration).collect(),
        };
        let named = |component: &Option<Text>| {
            component.clone().unwrap_or_else(|| Matrix::WHOLE_RUN.into())
        };
        let shift =
            |report::Shift { component, run, levels, changes, .. }: &'a report::Shift| Shift {
                changes,
                meta: &matrix.runs[*run].run.meta,
                component: named(component),
                run: &matrix.runs[*run].run.label,
                before: levels.baseline,
                after: levels.candidate,
            };
        let trends = matrix.trends.iter();
        let trends = trends
            .map(|trend| Trend { component: named(&trend.component), per_run: trend.per_run });
        let flaky =
            matrix.flaky.iter().map(|&report::Flaky { ref component, failed, runs, .. }| Flaky {
                component,
                failed,
                runs,
            });
        let odd = matrix.oddities.iter().map(|odd| Odd {
            runs: odd.runs.iter().map(|&run| &matrix.runs[run].run.label).collect(),
            lacks: &odd.lacks,
            changes: &odd.changes,
        });
        Self {
            schema: MATRIX,
            verdict: matrix.verdict(),
            reference: matrix.reference.as_deref().map(Run::from),
            runs: runs.collect(),
            components: matrix.rows.iter().map(row).collect(),
            total: row(&matrix.total),
            shifts: matrix.shifts.iter().map(shift).collect(),
            trends: trends.collect(),
            flaky: flaky.collect(),
            odd: odd.collect(),
            warnings: matrix.warnings(),
        }
    }
}
