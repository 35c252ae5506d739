//! A finding as documents hold it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use crate::base::Text;
use crate::model::{self, Difference, Doubt, FindingKind, Link, Standing};
use crate::timeline::saved::is_false;

/// One difference between a run and what it is judged against.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    kind: FindingKind,
    components: &'a [Text],
    milestones: &'a [Text],
    /// What there is to say about those milestones, or about what could not be seen at all.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [Text],
    fails: bool,
    /// Why it cannot fail: the logs leave doubt, or the configuration expects it.
    reason: Option<Text>,
    /// The code of its doubt. Later releases may add codes.
    #[schemars(with = "Option<String>")]
    doubt: Option<Doubt>,
    #[serde(skip_serializing_if = "is_false")]
    expected: bool,
    /// The components that waited for it.
    held_up: Option<Vec<&'a Text>>,
    /// Those of them for which that is a guess, or which show an error although nothing says that they need it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    undeclared: Vec<Undeclared<'a>>,
    /// When it began, by the candidate's own clock.
    clock: Option<&'a Text>,
    /// The candidate's record to look at first.
    place: Option<Text>,
    #[serde(flatten)]
    detail: &'a model::Detail,
    /// What its objects were given differently, the nearest to its symptom first.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    changed: &'a [Difference],
    /// What the candidate complained about meanwhile, and the baseline did not.
    evidence: Option<&'a [model::Evidence]>,
}

#[derive(Serialize, JsonSchema)]
struct Undeclared<'a> {
    component: &'a Text,
    /// It may not have waited at all.
    guessed: bool,
    /// The error that it shows.
    message: Option<&'a Text>,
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
        let undeclared = undeclared.filter(|victim| victim.guessed || victim.message.is_some());
        let finding = Finding {
            kind: self.kind,
            components: &self.components,
            milestones: &self.milestones,
            notes: &self.notes,
            fails: self.fails,
            reason: self.reason().map(Text::from),
            doubt: if let Standing::Doubted(doubt) = self.standing { Some(doubt) } else { None },
            expected: matches!(self.standing, Standing::Expected(_)),
            held_up: matches!(self.kind, FindingKind::Slower | FindingKind::Failed)
                .then(|| self.victims().collect()),
            undeclared: undeclared.collect(),
            clock: self.clock.as_ref(),
            place: self.place.as_ref().map(|place| place.to_string().into()),
            detail: &self.detail,
            changed: &self.changed,
            evidence: has_evidence.then_some(&self.evidence),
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
