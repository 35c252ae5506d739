//! Rules as they are written: the same format for the built-in readers and for the configuration.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::base::{Micros, Stamp, Text, abridged, generated, shortened, yaml};
use crate::model::Place;
use crate::read::log::{Moment, Record};

const TEXT_CHARS: usize = 200;

const MESSAGE_CHARS: usize = 400;

/// `$$`, `${name}` or `$name`. As in a shell, `${name,,}` is the capture in lower case.
static REFERENCE: LazyLock<regex::Regex> = LazyLock::new(|| {
    regex::Regex::new(r"\$(?:\$|\{([^}]*)\}|([0-9A-Za-z_]+))").expect("it is valid")
});

/// How to read one tool's log.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Reader")]
pub struct RuleSet {
    /// The tool. A reader of your own replaces a built-in one of the same name.
    pub name: Text,
    /// The reader wakes at the first line that holds one of these texts.
    pub recognise: Vec<String>,
    /// A step that begins while another is open runs inside that one.
    #[serde(default)]
    pub nests: bool,
    /// A milestone is timed only until its first end, because a controller looks at it again and again.
    /// A later failure still counts until it ends well again.
    #[serde(default)]
    pub first_only: bool,
    /// How often, in seconds, the tool looks whether a step's turn has come.
    pub poll: Option<u16>,
    /// The steps that also run after a failure. If there are any, a `blame` without a name falls on the
    /// last other step to end.
    #[serde(default)]
    pub clean_up: Vec<Text>,
    /// A regular expression for what a wrapper puts before the tool's lines. Its first capture, if it has
    /// one, names the unit that wrote the line, where several run at once.
    #[serde(default, deserialize_with = "some_regex")]
    #[schemars(with = "Option<String>")]
    pub prefix: Option<Regex>,
    /// The tools that this one runs. It prints their output only afterwards, so their readers are not used beside it.
    #[serde(default)]
    pub wraps: Vec<Text>,
    /// The first that matches a line decides.
    pub patterns: Vec<Pattern>,
}

/// What a line says. Without a name, it says so of the innermost open milestone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// It begins. With an empty name, the next end says what began.
    #[default]
    Start,
    /// It begins, and whatever was open ends. A commit in its name is no part of it.
    Step,
    /// It ends now.
    End,
    /// It begins if it has not yet. If no end follows, it ends here and is not unfinished.
    MayEnd,
    /// A command names it. If something fails before a line has named it, it gets the first such name that is unused.
    Announce,
    /// The line, or else `message`, is quoted if the open milestone fails.
    Quote,
    /// It ended `took` after its start.
    Duration,
    /// It is still at work, `took` after its start.
    Progress,
    /// It has failed.
    Failure,
    /// The tool printed an error about it, or about the step that is at work. It has failed unless the job or the
    /// watched command succeeded all the same. If no step is at work, the line is a `reason`.
    Error,
    /// `message` is why something failed, and a `blame` line will say what. If none does and
    /// nothing succeeds after it, the tool itself has failed.
    Reason,
    /// It has failed, if a reason was given. Without a name, the latest milestone has.
    Blame,
    /// It is there, and has no time.
    Present,
    /// It is there, and the run has left it alone unless a later line begins it.
    Untouched,
    /// It did not run after all. If nothing is open, this is about the step that has just ended.
    Skip,
    /// What follows runs side by side and cannot be told apart, so only its failures count.
    Fork,
    /// The end of that.
    Join,
    /// The run is over, and whatever was open ends.
    Finish,
    /// Another run begins. With a name, the time until its first step is a step of that name.
    Run,
    /// The line means nothing, whatever a later pattern would make of it.
    Nothing,
}

impl Mark {
    /// Whether such a line shows that something has succeeded.
    pub fn is_success(self) -> bool {
        matches!(
            self,
            Self::Step | Self::End | Self::MayEnd | Self::Duration | Self::Present | Self::Finish
        )
    }
}

/// A kind of line that says something about a milestone. In its texts, `$1` and `${name}` are
/// captures, and `${.a.b}` is a field of a line that is JSON.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Pattern")]
struct Written {
    /// A regular expression, tried on the message and then on the whole line.
    #[serde(rename = "match", deserialize_with = "regex")]
    #[schemars(with = "String")]
    regex: Regex,
    /// Try it on this field of a JSON line instead, such as `hook.action`.
    field: Option<String>,
    #[serde(default)]
    marks: Mark,
    /// The milestone's name. Default for a start or a step: the whole match.
    name: Option<String>,
    /// Its component. Default: its name.
    component: Option<String>,
    /// A duration that the line states, such as `1m30s`, or a number of seconds.
    took: Option<String>,
    /// Why it failed.
    message: Option<String>,
    /// The line's time, if no timestamp stands before it.
    at: Option<String>,
    /// A step that begins with this line shows that the job goes on after the failures before it.
    #[serde(default, rename = "goes-on")]
    goes_on: bool,
    /// The line shows that a retry has made up for a failure of its milestone, or for all if it is a `finish`.
    #[serde(default)]
    mends: bool,
    /// The line shows that the run has written its milestone, and not only waited for it or looked at it.
    #[serde(default)]
    applies: bool,
    /// The milestone whose work this line shows to be complete. Until then, its end is only provisional.
    confirms: Option<String>,
    /// Without a name, the line is only about an open milestone whose name begins with this.
    among: Option<Text>,
    /// If no line has marked the start of what this one ends, it began with the line before.
    #[serde(default, rename = "after-silence")]
    after_silence: bool,
}

fn some_regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Regex>, D::Error> {
    regex(deserializer).map(Some)
}

fn regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    yaml::parsed(deserializer, "a regular expression", |written| {
        Regex::new(written).map_err(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or(&error);
            format!("bad regular expression `{written}`: {cause}")
        })
    })
}

/// A pattern whose texts use only captures that exist: others would silently be empty.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Pattern(Written);

impl TryFrom<Written> for Pattern {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let Written { regex, name, component, took, message, at, marks, confirms, .. } = &written;
        for template in [name, component, took, message, at, confirms].into_iter().flatten() {
            for name in REFERENCE.captures_iter(template).filter_map(|found| referenced(&found)) {
                let by_number = name.parse().is_ok_and(|n: usize| n < regex.captures_len());
                if !by_number
                    && !name.starts_with('.')
                    && !regex.capture_names().any(|capture| capture == Some(name))
                {
                    return Err(format!(
                        "`{template}` uses the capture `{name}`, which `{regex}` does not have; \
                         name one with (?<{name}>...), or set it off as ${{name}}"
                    ));
                }
            }
        }
        if matches!(marks, Mark::Duration | Mark::Progress) && took.is_none() {
            return Err(format!(
                "`{regex}` marks a time without `took`; say which capture holds it"
            ));
        }
        Ok(Self(written))
    }
}

fn referenced<'t>(found: &regex::Captures<'t>) -> Option<&'t str> {
    found.get(1).or(found.get(2)).map(|name| name.as_str().trim_end_matches(",,"))
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        Written::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Written::json_schema(generator)
    }
}

/// One line, as patterns see it. A carriage return begins another, as it does on a screen.
pub struct Line<'a> {
    pub text: &'a [u8],
    /// The unit that a wrapper has named before it.
    unit: Option<Text>,
    record: &'a Record<'a>,
    fields: OnceCell<Value>,
}

impl<'a> Line<'a> {
    pub fn all_in(record: &'a Record<'a>) -> impl Iterator<Item = Self> {
        record.text.split(|&b| b == b'\r').map(move |text| Self {
            text,
            unit: None,
            record,
            fields: OnceCell::new(),
        })
    }

    /// The line as the tool wrote it. Nothing, if it has no such prefix.
    pub fn without(&self, prefix: &Regex) -> Option<Self> {
        let found = prefix.captures(self.text).filter(|found| found.get_match().start() == 0)?;
        let unit = found.get(1).map(|unit| Text::from_bytes(unit.as_bytes()));
        Some(Self {
            text: &self.text[found.get_match().end()..],
            unit,
            record: self.record,
            fields: OnceCell::new(),
        })
    }

    fn field(&self, path: &str) -> Option<Cow<'_, str>> {
        let fields = self.fields.get_or_init(|| {
            let object = if self.record.whole.starts_with(b"{") {
                self.record.whole
            } else {
                self.record.fields
            };
            serde_json::from_slice(object).unwrap_or_default()
        });
        match fields
            .get(path)
            .or_else(|| path.split('.').try_fold(fields, |value, key| value.get(key)))?
        {
            Value::String(text) => Some(text.into()),
            Value::Null | Value::Array(_) | Value::Object(_) => None,
            other => Some(other.to_string().into()),
        }
    }
}

/// What a pattern has made of a line.
#[derive(Clone)]
pub struct Said {
    /// The index of that pattern among those of its reader.
    pub pattern: usize,
    pub place: Place,
    pub marks: Mark,
    pub name: Option<Text>,
    pub component: Option<Text>,
    pub took: Option<Micros>,
    pub message: Option<Text>,
    pub at: Option<Moment>,
    pub goes_on: bool,
    pub mends: bool,
    pub applies: bool,
    pub confirms: Option<Text>,
    pub among: Option<Text>,
    pub after_silence: bool,
    pub unit: Option<Text>,
}

impl Pattern {
    #[cfg(feature = "watch")]
    pub fn as_str(&self) -> &str {
        self.0.regex.as_str()
    }

    pub fn marks(&self) -> Mark {
        self.0.marks
    }

    pub fn states_duration(&self) -> bool {
        self.0.took.is_some()
    }

    pub fn applies(&self) -> bool {
        self.0.applies
    }

    pub fn confirms(&self) -> bool {
        self.0.confirms.is_some()
    }

    pub fn read(&self, index: usize, line: &Line<'_>) -> Option<Said> {
        let Written { regex, field, marks, name, message, .. } = &self.0;
        let value = match field {
            Some(path) => Some(line.field(path)?),
            None => None,
        };
        // The whole line holds every piece of one that carriage returns split.
        let whole = Some(line.record.whole).filter(|whole| {
            line.text.len() == line.record.text.len() && whole.len() != line.text.len()
        });
        let captures = match &value {
            Some(value) => regex.captures(value.as_bytes())?,
            None => captures(regex, line.text).or_else(|| captures(regex, whole?))?,
        };
        let whole_text = |template: Option<&str>| expand(template?, &captures, line);
        let message =
            whole_text(message.as_deref()).map(|text| abridged(&text, MESSAGE_CHARS).into());
        let expand = |template| Some(Text::from(shortened(&whole_text(template)?, TEXT_CHARS)));
        let whole_match = matches!(marks, Mark::Start | Mark::Step).then_some("$0");
        let own_name = expand(name.as_deref().or(whole_match));
        // A name that comes out empty is a field that the line lacks.
        if own_name.is_none() && name.as_ref().is_some_and(|name| !name.is_empty()) {
            return None;
        }
        let stamp = |at: Text| {
            Stamp::from_epoch(at.as_bytes()).or_else(|| Some(Stamp::parse(at.as_bytes())?.0))
        };
        Some(Said {
            pattern: index,
            place: line.record.place(),
            marks: *marks,
            goes_on: self.0.goes_on,
            mends: self.0.mends,
            applies: self.0.applies,
            among: self.0.among.clone(),
            after_silence: self.0.after_silence,
            confirms: expand(self.0.confirms.as_deref()),
            unit: line.unit.clone(),
            name: own_name.map(|name| match (marks, &line.unit) {
                (Mark::Step, _) => generated::without_hashes(&name).into(),
                (_, Some(unit)) => format!("{unit}/{name}").into(),
                _ => name,
            }),
            component: expand(self.0.component.as_deref()),
            took: expand(self.0.took.as_deref()).and_then(|took| Micros::parse(&took)),
            message,
            at: expand(self.0.at.as_deref()).and_then(stamp).and_then(Moment::dated),
        })
    }
}

/// Editors and terminals add spaces to the end of a line, which a pattern that ends in `$` does not expect.
fn captures<'t>(regex: &Regex, text: &'t [u8]) -> Option<Captures<'t>> {
    let trimmed = Some(text.trim_ascii_end()).filter(|trimmed| trimmed.len() < text.len());
    // Nearly all lines match no pattern, and asking only that needs no memory.
    regex.captures([text].into_iter().chain(trimmed).find(|text| regex.is_match(text))?)
}

fn expand(template: &str, captures: &Captures<'_>, line: &Line<'_>) -> Option<String> {
    let expanded = REFERENCE.replace_all(template, |found: &regex::Captures<'_>| {
        let Some(name) = referenced(found) else { return "$".to_owned() };
        if let Some(path) = name.strip_prefix('.') {
            return line.field(path).unwrap_or_default().into_owned();
        }
        let capture =
            name.parse().map_or_else(|_| captures.name(name), |number| captures.get(number));
        let text = String::from_utf8_lossy(capture.map_or(&[][..], |capture| capture.as_bytes()));
        if found[0].ends_with(",,}") { text.to_lowercase() } else { text.into_owned() }
    });
    Some(expanded.trim().to_owned()).filter(|text| !text.is_empty())
}
