//! A finding as documents hold it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::evidence::Evidence;
use super::is_false;
use crate::model::{
    self, Cause, Difference, Direction, Doubt, FindingKind, GrownPart, Link, Measure, Micros,
    Spread, Standing, Text,
};

/// One difference between a run and what it is judged against.
#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    kind: FindingKind,
    components: &'a [Text],
    milestones: &'a [Text],
    fails: bool,
    /// Why it cannot fail: the logs leave doubt, or the configuration expects it.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Text>,
    /// The code of its doubt. Later releases may add codes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    doubt: Option<Doubt>,
    #[serde(skip_serializing_if = "is_false")]
    expected: bool,
    /// The components that waited for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    held_up: Option<Vec<&'a Text>>,
    /// Those of them for which that is a guess, or which show an error although nothing says that they need it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    undeclared: Vec<Undeclared<'a>>,
    /// When it began, by the candidate's own clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<&'a Text>,
    /// The candidate's record to look at first.
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Text>,
    #[serde(flatten)]
    detail: Detail<'a>,
    /// What its workloads were given differently.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    changed: &'a [Difference],
    /// What the candidate complained about meanwhile, and the baseline did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Vec<Evidence>>,
}

#[derive(Serialize, JsonSchema)]
struct Undeclared<'a> {
    component: &'a Text,
    /// It may not have waited at all.
    guessed: bool,
    /// The error that it shows.
    message: Option<&'a Text>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Detail<'a> {
    Move {
        direction: Direction,
        /// At most three of the components that it passed.
        passed: &'a [Text],
        passed_count: usize,
    },
    Change {
        #[serde(flatten)]
        measure: Measure,
        #[serde(skip_serializing_if = "Option::is_none")]
        spread: Option<Spread>,
        #[serde(skip_serializing_if = "Option::is_none")]
        step: Option<&'a GrownPart>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cause: Option<&'a Cause>,
        /// Whether it delayed the run.
        #[serde(skip_serializing_if = "Option::is_none")]
        critical: Option<bool>,
        /// If not, the most that it could still grow before it would.
        #[serde(skip_serializing_if = "Option::is_none")]
        slack: Option<Micros>,
    },
    Stop {
        /// The candidate's last milestone.
        last: &'a Text,
        /// How long its log goes on after that.
        ran_on: Micros,
        /// The component that was at work.
        stuck_in: Option<&'a Text>,
        stuck_for: Option<Micros>,
        /// How long that component takes in the baseline.
        usual: Option<Micros>,
    },
    Failure {
        /// The cause, with the host or the object.
        message: Option<&'a Text>,
        /// The pod that shows it, as `namespace/name`, and its container.
        #[serde(skip_serializing_if = "Option::is_none")]
        pod: Option<&'a Text>,
        #[serde(skip_serializing_if = "Option::is_none")]
        container: Option<&'a Text>,
        /// The last lines of that container, or the last errors of a step.
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        last_words: &'a [Text],
        /// How long the component had been at work.
        after: Micros,
        usual: Option<Micros>,
    },
    Newcomer {
        /// Its own time.
        took: Micros,
    },
    Absence {
        /// The silence between two rotated files in which it would fall.
        between_files: Micros,
    },
    None {},
}

impl<'a> From<&'a model::Detail> for Detail<'a> {
    fn from(detail: &'a model::Detail) -> Self {
        match detail {
            model::Detail::None | model::Detail::Folded => Self::None {},
            model::Detail::Took(took) => Self::Newcomer { took: *took },
            model::Detail::BetweenFiles(silence) => Self::Absence { between_files: *silence },
            model::Detail::Move(own) => Self::Move {
                direction: own.direction,
                passed: &own.passed,
                passed_count: own.passed_count,
            },
            model::Detail::Failure(own) => {
                let witness = own.witness.as_deref();
                Self::Failure {
                    message: own.message.as_ref(),
                    pod: witness.and_then(|witness| witness.pod.as_ref()),
                    container: witness.and_then(|witness| witness.container.as_ref()),
                    last_words: witness.map_or(&[], |witness| &witness.last_words),
                    after: own.after,
                    usual: own.usual,
                }
            }
            model::Detail::Stop(own) => Self::Stop {
                last: &own.last,
                ran_on: own.ran_on,
                stuck_in: own.stuck_in.as_ref(),
                stuck_for: own.stuck_in.as_ref().map(|_| own.stuck_for),
                usual: own.usual,
            },
            model::Detail::Change(own) => Self::Change {
                measure: own.measure,
                spread: own.spread,
                step: own.part.as_ref(),
                cause: own.cause.as_ref(),
                critical: own.critical,
                slack: own.slack,
            },
        }
    }
}

impl Serialize for model::Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_evidence =
            self.change().is_some() || self.stop().is_some() || !self.evidence.is_empty();
        let undeclared = self.held_up.iter().map(|victim| Undeclared {
            component: &victim.component,
            guessed: victim.link == Link::Guessed,
            message: victim.error.as_ref(),
        });
        let finding = Finding {
            kind: self.kind,
            components: &self.components,
            milestones: &self.milestones,
            fails: self.fails,
            reason: self.reason().map(Text::from),
            doubt: match self.standing {
                Standing::Doubted(doubt) => Some(doubt),
                _ => None,
            },
            expected: matches!(self.standing, Standing::Expected(_)),
            held_up: matches!(self.kind, FindingKind::Slower | FindingKind::Failed)
                .then(|| self.victims().collect()),
            undeclared: undeclared
                .filter(|victim| victim.guessed || victim.message.is_some())
                .collect(),
            clock: self.clock.as_ref(),
            place: self.place.as_ref().map(|place| place.to_string().into()),
            detail: (&self.detail).into(),
            changed: &self.changed,
            evidence: has_evidence.then(|| self.evidence.iter().map(Evidence::from).collect()),
        };
        finding.serialize(serializer)
    }
}

impl JsonSchema for model::Finding {
    fn schema_name() -> Cow<'static, str> {
        Finding::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Finding::json_schema(generator)
    }
}
