//! A command that a message quotes keeps only its program, since no list of flags is ever complete.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each alternative has one group, which is the whole command. One that was cut short has no closing quote.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r#"\b(?i:command|cmd|exec|process|hook)(?: timed out)?(?:(?:\\*["'])?[:=]\s*|\s+)"#;
    let forms = [
        // The kubelet's own form. Timelines of earlier releases hold it without its quotes, and cut short.
        r#"probe [\w ]+: command (?:timed out: )?\\*"?(.+?)(?:\\*"? timed out|…$)"#.to_owned(),
        r"\bhook \(\[(.+?)\]\) for ".to_owned(),
        format!(r"{lead}['(]?\[(.+)\]"),
        format!(r#"{lead}"((?:\\.|[^"\\])+)"#),
        format!(r#"{lead}\\+"(.+)\\""#),
        format!(r"{lead}'(.+?)(?:':|' (?:returned|timed|died|failed|exited|not|for)\b|'$|$)"),
        format!(r"{lead}`([^`]+)"),
        // A shell that traces its commands, and Node.js.
        r"(?:^|\dZ )\++ (.+)".to_owned(),
        r"\bCommand failed: (\S+ (?:.+ )?-.+)".to_owned(),
    ];
    Regex::new(&forms.join("|")).expect("the forms are valid")
});

pub fn without_arguments(text: &str) -> Cow<'_, str> {
    QUOTED.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        let command = found.iter().skip(1).flatten().next().unwrap_or(whole);
        let (before, after) =
            (&text[whole.start()..command.start()], &text[command.end()..whole.end()]);
        format!("{before}{}{after}", program_of(command.as_str()))
    })
}

fn program_of(command: &str) -> Cow<'_, str> {
    let Some((first, _)) = command.split_once([' ', ',']) else { return command.into() };
    let program = first.trim_matches(['\\', '"', '\'']);
    // A word that its own quote closes was the whole command, and the rest is the message.
    if !first.starts_with(['\\', '"', '\'']) && first.ends_with(['"', '\'']) {
        return command.into();
    }
    // A command may begin with a variable, as in `PGPASSWORD=… psql`.
    let is_plain = program.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c));
    if is_plain { format!("{program} ***").into() } else { "***".into() }
}
