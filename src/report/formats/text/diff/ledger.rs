//! The change of the whole run, with a bar for each component that has a part in it.

use crate::base::Micros;
use crate::model::FindingKind;
use crate::report::Diff;
use crate::report::formats::text::screen::{BOLD, DIM, GREEN, PLAIN, Screen, YELLOW};
use crate::report::wording::summary;

const LEDGER_ROWS: usize = 5;
const BAR_WIDTH: usize = 30;
pub fn draw(screen: &mut Screen, diff: &Diff, name_width: usize) {
    let total = diff.comparison.ledger.total;
    if !summary::has_ledger(diff) {
        return;
    }
    let title = summary::total_title(diff);
    let name_width = name_width.max(title.len() + 1);
    screen.blank_line().space(2).left(title, name_width, BOLD);
    screen.right(&total.delta.signed(), 10, BOLD);
    screen.space(2).wrap(&format!("{} → {}", total.baseline, total.candidate), DIM);
    // A slower component has its own row. Only drift needs the parts, to show where it comes from.
    let has_drift = diff.findings().iter().any(|finding| finding.proves(&[FindingKind::Drift]));
    if !screen.verbose && !has_drift {
        return;
    }
    let rows = summary::ledger(diff, if screen.verbose { usize::MAX } else { LEDGER_ROWS });
    let deltas = || rows.iter().map(|(_, delta)| *delta).chain([Micros::ZERO]);
    let (least, most) = (deltas().min().unwrap_or_default(), deltas().max().unwrap_or_default());
    let width = BAR_WIDTH.min(screen.width.saturating_sub(name_width + 17));
    // A change of two seconds in an hour should not look like a cliff.
    let scale = (most - least).max(total.baseline.scaled(0.05)).max(Micros::seconds(5));
    let cells = |delta: Micros| (delta.abs().share_of(scale) * width as f64).round() as usize;
    for (name, delta) in &rows {
        screen.space(4).left(name, name_width - 2, PLAIN).right(&delta.signed(), 10, PLAIN);
        let (saved, lost) =
            if *delta < Micros::ZERO { (cells(*delta), 0) } else { (0, cells(*delta)) };
        screen.space(2).right(&"■".repeat(saved), cells(least), GREEN);
        screen.put("│", DIM).put(&"■".repeat(lost), YELLOW).end();
    }
}
