//! Short names for runs. In CI, every log has the same file name.

use std::collections::HashMap;

use super::{Choice, Named};
use crate::base::Text;

/// Each run's file name, with as much of its directory as tells it from its namesakes.
pub fn distinct(runs: &[Named]) -> Vec<Text> {
    let paths: Vec<_> = runs.iter().map(from_the_end).collect();
    // How many different paths end in each sequence of names.
    let mut endings: HashMap<&[String], usize> = HashMap::new();
    let mut repeats: HashMap<&[String], usize> = HashMap::new();
    for path in &paths {
        if repeats.insert(path, 0).is_none() {
            for length in 1..=path.len() {
                *endings.entry(&path[..length]).or_default() += 1;
            }
        }
    }
    let mut used: HashMap<String, usize> = HashMap::new();
    let label = |path: &Vec<String>| {
        let sharers = |length: usize| endings[&path[..length]];
        let needed = (1..=path.len()).find(|&length| sharers(length) == 1).unwrap_or(path.len());
        // A directory that all namesakes have in common tells nothing.
        let mut words: Vec<&str> = (1..=needed)
            .map(|length| match length == 1 || sharers(length) < sharers(length - 1) {
                true => path[length - 1].as_str(),
                false => "…",
            })
            .rev()
            .collect();
        words.dedup_by(|a, b| *a == "…" && *b == "…");
        let label = words.join("/").trim_start_matches("…/").to_owned();
        let count = used.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
        Text::from(if *count == 1 { label } else { format!("{label} ({count})") })
    };
    paths.iter().map(label).collect()
}

fn from_the_end(run: &Named) -> Vec<String> {
    let mut names: Vec<String> =
        run.path.iter().rev().map(|name| name.to_string_lossy().into()).collect();
    if run.is_stdin() || names.is_empty() {
        names = vec!["stdin".into()];
    }
    match run.choice {
        Choice::Only => {}
        Choice::Number(number) => names[0] += &format!("#{number}"),
        Choice::Last => names[0] += "#last",
    }
    names
}
