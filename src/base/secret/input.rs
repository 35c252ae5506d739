//! A tool that refuses its input often prints it. That may be a whole object with its variables and commands, or the
//! piece of a password behind a comma, so none of it is kept. The rest of the message says what was wrong.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each alternative has one group, which is the input. One that was cut short ends in `…`.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // A value as Go prints it, with its type or without, and as the API server does in JSON.
        r"(?:\b[a-z]\w*\.\w+|\]string)\{(.+)(?:\}|…$)",
        r"\bmap\[([^\]\s]*:.+)(?:\]|…$)",
        r"Invalid value: \[?\{(.+)(?:\}|…$)",
        // The bytes around a fault in JSON.
        r"\.\.\.\|(.+?)\|\.\.\.",
        // The parsers of Helm's `--set`, kubectl's `--from-literal`, YAML and addresses.
        r#"--set[\w-]* data: key "(.+)" has no value"#,
        r"invalid literal source (.+), expected",
        r"unknown anchor '(.+)' referenced",
        r#"\bparse \\*"(\w+://.+?)\\*": "#,
        r#"\binvalid port \\*"(.+?)\\*" after host"#,
    ];
    Regex::new(&forms.join("|")).expect("the forms are valid")
});

pub fn without_quoted_input(text: &str) -> Cow<'_, str> {
    QUOTED.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        let input = found.iter().skip(1).flatten().next().unwrap_or(whole);
        format!("{}***{}", &text[whole.start()..input.start()], &text[input.end()..whole.end()])
    })
}
