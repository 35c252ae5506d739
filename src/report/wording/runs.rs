//! How a report names a run, and says where it comes from.

use crate::base::stamp::Date;
use crate::base::{Text, some_of};
use crate::model::{Company, Coverage, NamePair, Run, WATCH};

pub const ORIGIN_WIDTH: usize = 22;
/// The translation of a run's names, in one line.
pub fn names(pairs: &[NamePair], most: usize) -> Option<String> {
    let pair = |NamePair { baseline, candidate }: &NamePair| format!("{candidate} = {baseline}");
    let all: Vec<_> = pairs.iter().map(pair).collect();
    (!all.is_empty()).then(|| format!("names: {}", some_of(&all, most)))
}
/// The Kubernetes version, or else as many of the sources as a header has room for.
pub fn origin(run: &Run) -> String {
    let sources = run.coverage.iter().map(Coverage::name).filter(|name| name != WATCH);
    let add = |so_far: String, next: String| match so_far.len() + next.len() + 2 {
        ..=ORIGIN_WIDTH => format!("{so_far}, {next}"),
        _ => so_far,
    };
    run.kubernetes.as_ref().map_or_else(|| sources.reduce(add).unwrap_or_default(), Text::to_string)
}
/// A whole hash is cut to the length that git shows.
pub fn commit(run: &Run) -> Option<&str> {
    let commit = &**run.meta.get("commit")?;
    let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some(if is_hash { &commit[..7] } else { commit })
}
/// The address of a run's job, unless it is one that a browser should not follow.
pub fn link(run: &Run) -> Option<&str> {
    let url = &**run.meta.get("url")?;
    let is_plain =
        url.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>\"'`\\()|".contains(&byte));
    (is_plain && (url.starts_with("https://") || url.starts_with("http://"))).then_some(url)
}
/// `21 November` for a run of a history, whose file's name says nothing. For any other, its label.
pub fn day(run: &Run) -> String {
    match run.clock.map(|clock| clock.date) {
        Some(Date::Full(day)) if run.company == Company::History => {
            day.format("%-d %B").to_string()
        }
        _ => run.label.to_string(),
    }
}
/// The same with the commit of a run of a history.
pub fn name(run: &Run) -> String {
    match commit(run) {
        Some(commit) if run.company == Company::History => format!("{} ({commit})", day(run)),
        _ => day(run),
    }
}
/// When a run was, to the minute, and its notes.
pub fn particulars(run: &Run) -> Vec<String> {
    let notes = run.meta.iter().filter(|(key, _)| &***key != "url" || link(run).is_none());
    let meta = notes.map(|(key, value)| {
        format!("{key}={}", if &**key == "commit" { commit(run).unwrap_or(value) } else { value })
    });
    run.clock.map(|clock| clock.to_the_minute()).into_iter().chain(meta).collect()
}
