//! Makes complaints of one meaning read the same, in one run and across runs.

use std::borrow::Cow;
use std::net::Ipv6Addr;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::{generated, secret, shortened};

pub const MESSAGE_CHARS: usize = 160;

/// What the control plane puts around a reason, and is the same whatever the reason is.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r" (?:no new claims to deallocate, )?preemption: .*",
        r"\(combined from similar events\): ",
        r#" \(pod: "[^"]*", container: [\w-]+\)"#,
        r"rpc error: code = \w+ desc = ",
        r"Error creating: ",
        r"(?i:create) \w+ \S+ (?:for Pod \S+ )?in StatefulSet \S+ failed error: ",
        r#"(?:failed to create PVC \S+: )?\b(?:pods|persistentvolumeclaims) "[^"]*" is forbidden: "#,
    ];
    Regex::new(&parts.join("|")).expect("the parts are valid")
});

/// A message of Kubernetes with nothing but its reason, so that cutting it to length does not lose that.
pub fn without_boilerplate(message: &str) -> Cow<'_, str> {
    BOILERPLATE.replace_all(message, "")
}

/// The message on one line, with `*` for addresses, numbers and ids. A status code, a probe's port and the
/// amounts of a quota are kept, because they say what went wrong.
pub fn without_particulars(text: &str) -> String {
    // Before the quotes go and the numbers are starred, which would change a credential's shape.
    let text = secret::masked(text);
    let text = text.split(" logger=").next().unwrap_or(&text);
    let text = text.replace("\\n", " ").replace("\\t", " ").replace(['\\', '"'], "");
    let (is_of_probe, is_of_quota) = (text.contains(" probe "), text.contains("exceeded quota"));
    let mut out = String::new();
    let mut words = text.split_whitespace().filter(|word| !matches!(*word, "<" | ">")).peekable();
    while let Some(word) = words.next() {
        if out.len() > 2 * MESSAGE_CHARS {
            break;
        }
        for piece in without_ipv6(word).split_inclusive(is_separator) {
            let token = piece.trim_end_matches(is_separator);
            let is_port = is_of_probe
                && (out.ends_with("*:") || out.ends_with("]:"))
                && token.parse::<u16>().is_ok();
            let is_amount = is_of_quota && out.ends_with('=');
            let is_telling =
                is_port || is_amount || is_status_code(token, &out, words.peek().copied());
            let is_masked = is_particular(token) && !is_telling;
            out.push_str(&if is_masked { "*".into() } else { generated::masked(token) });
            out.push_str(&piece[token.len()..]);
        }
        out.push(' ');
    }
    // An address is one particular, however many parts it has.
    while out.contains("*:*") {
        out = out.replace("*:*", "*");
    }
    shortened(out.trim_end(), MESSAGE_CHARS)
}

fn without_ipv6(word: &str) -> String {
    let is_edge = |c: char| c != ':' && !c.is_alphanumeric();
    let masked = |piece: &str| {
        let token = piece.trim_end_matches(is_edge);
        if token.parse::<Ipv6Addr>().is_ok() { piece.replacen(token, "*", 1) } else { piece.into() }
    };
    word.split_inclusive(is_edge).map(masked).collect()
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && !matches!(c, '.' | '-')
}

fn is_particular(token: &str) -> bool {
    let is_hex = |c: char| c.is_ascii_hexdigit() || matches!(c, '.' | '-');
    token.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
        || (token.len() >= 3
            && token.chars().all(is_hex)
            && token.contains(|c: char| c.is_ascii_digit()))
}

/// Whether it is a small number after a word such as `status`, or an HTTP error before its name.
fn is_status_code(token: &str, before: &str, next_word: Option<&str>) -> bool {
    const LABELS: [&str; 7] =
        ["status", "code", "http", "error", "exited with", "response", "returned"];
    let Ok(number @ ..600) = token.trim_end_matches('.').parse::<u16>() else { return false };
    let before = before.trim_end_matches([' ', ':', '=', '(']).to_ascii_lowercase();
    LABELS.iter().any(|label| before.ends_with(label))
        || (number >= 400 && next_word.is_some_and(|word| word.starts_with(char::is_uppercase)))
}

#[cfg(test)]
mod tests {
    use super::without_particulars;

    #[test]
    fn a_status_code_is_kept_and_other_numbers_are_not() {
        for (text, expected) in [
            ("HTTP probe failed with statuscode: 503", "HTTP probe failed with statuscode: 503"),
            ("exit code 137 after 12 tries on 10.0.0.7:8080", "exit code 137 after * tries on *"),
            ("pull failed: 429 Too Many Requests", "pull failed: 429 Too Many Requests"),
            (
                "Liveness probe failed: dial 10.0.0.7:8080: refused",
                "Liveness probe failed: dial *:8080: refused",
            ),
        ] {
            assert_eq!(without_particulars(text), expected);
        }
    }
}
