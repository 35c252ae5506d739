//! Why a watch ended badly, and how its timeline records that.

use super::Progress;
use crate::base::{Interval, Micros, Text, abridged};
use crate::model::{
    Coverage, End, Facts, Health, Kind, Place, Run, Sighting, Source, THE_COMMAND, Trouble, WATCH,
    Witness,
};
use crate::read::last_words;

const ENDING_CHARS: usize = 360;
/// Why a watch ended badly.
pub enum Ending {
    /// The command failed, or was stopped, for this reason.
    Command(String),
    /// The cluster stopped answering, or the watch was stopped before the cluster was ready.
    Cluster(String),
    /// The command pushed, and no rollout followed.
    Silence,
    /// The most overdue component of this progress was too late.
    GaveUp(Progress),
}
/// Records the ending as a failure, so that the timeline can never pass or become a baseline.
pub fn add_ending(Facts { run, sightings }: &mut Facts, ending: &Ending, last_words: Vec<Text>) {
    let mut witness = None;
    let (component, reason): (Text, _) = match ending {
        Ending::Command(reason) => {
            let said = last_words::most_telling(&last_words)
                .map(|line| format!(", and last said: {line}"));
            witness = Witness::of_words(last_words);
            (THE_COMMAND.into(), format!("{reason}{}", said.unwrap_or_default()))
        }
        Ending::Cluster(reason) => ("the cluster".into(), reason.clone()),
        Ending::Silence => {
            let what = "a rollout or a new revision after the command, as the baselines have";
            match run.coverage.first_mut() {
                Some(coverage) => {
                    coverage.refused.insert(what.into());
                    return;
                }
                None => ("the cluster".into(), format!("it never showed {what}")),
            }
        }
        Ending::GaveUp(progress) => {
            let Some(late) = progress.most_overdue() else { return };
            let reason = format!(
                "bootdiff gave up on it when it was {} later than in any baseline",
                late.overdue
            );
            let mut is_marked = false;
            for seen in sightings.iter_mut().filter(|seen| late.open.contains(&seen.identity())) {
                if seen.end.is_open() {
                    (seen.health, seen.end) = (Health::failed(None), End::At(run.end));
                }
                if let Some(trouble) = seen.health.trouble_mut() {
                    let said = trouble
                        .message
                        .as_ref()
                        .map(|said| format!("{said}; "))
                        .unwrap_or_default();
                    trouble.message = Some(format!("{said}{reason}").into());
                    trouble.is_just_created = false;
                    is_marked = true;
                }
            }
            if is_marked {
                return mark_as_broken_off(run);
            }
            (late.name.clone(), reason)
        }
    };
    sightings.push(Sighting {
        tool: Some(WATCH.into()),
        owner: Some(component.clone()),
        end: End::At(run.end),
        health: Health::Failed(Trouble {
            message: Some(abridged(&reason, ENDING_CHARS).into()),
            witness,
            ..Trouble::default()
        }),
        ..Sighting::new(run.end, Kind::Step, component, Place::default())
    });
    mark_as_broken_off(run);
}
fn mark_as_broken_off(run: &mut Run) {
    run.has_broken_off = true;
    let coverage = Coverage::new(Source::Tools, Interval::new(Micros::ZERO, run.end));
    run.coverage.push(Coverage {
        tool: Some(WATCH.into()),
        kinds: [Kind::Step].into(),
        resolution: Micros::ZERO,
        ..coverage
    });
}
