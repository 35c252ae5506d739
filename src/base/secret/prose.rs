//! Tells a sentence that goes on after a word such as `credentials:` from a value.

/// Words with which an error's explanation begins. Nobody's credential is one of these alone.
const WORDS: [&str; 73] = [
    "a", "access", "an", "and", "are", "argument", "authentication", "bad", "can", "cannot",
    "connection", "context", "could", "couldn", "denied", "dial", "does", "empty", "error", "exec",
    "expected", "expired", "failed", "false", "field", "file", "flag", "for", "forbidden", "get",
    "getting", "has", "in", "incorrect", "invalid", "is", "json", "key", "missing", "must", "nil",
    "no", "none", "not", "null", "open", "operation", "or", "permission", "please", "post", "read",
    "refused", "request", "required", "secret", "secrets", "should", "the", "timed", "timeout",
    "to", "token", "too", "true", "unable", "unauthorized", "unexpected", "unknown", "value",
    "was", "with", "wrong",
];

/// A person does not choose these, so they are never a short word of the language.
const MADE_BY_MACHINES: [&str; 4] = ["credentials: ", "credential: ", "signature: ", "token: "];
const LONGEST_WORD: usize = 14;

/// Whether what was taken for a `value` is a word of a sentence, given the text `before` and `after` it.
pub fn is_prose(before: &[u8], value: &[u8], after: &[u8]) -> bool {
    let word = value.strip_suffix(b":").or(value.strip_suffix(b".")).unwrap_or(value);
    let is_word = before.ends_with(b" ")
        && !before.ends_with(b"= ")
        && (1..=LONGEST_WORD).contains(&word.len())
        && word[0].is_ascii_alphabetic()
        && word[1..].iter().all(u8::is_ascii_lowercase);
    let goes_on = after.starts_with(b" ")
        && MADE_BY_MACHINES.iter().any(|name| before.ends_with(name.as_bytes()));
    is_word && (goes_on || WORDS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word)))
}

/// Whether what was taken for a password in an address is its port and path, as in `host:5000/app@sha256:…`.
pub fn is_port_and_path(value: &[u8], after: &[u8]) -> bool {
    let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let ends_path =
        after.starts_with(b"@sha") || (value.ends_with(b"/") && after.starts_with(b"@"));
    digits > 0 && value[digits..].starts_with(b"/") && !value.contains(&b'@') && ends_path
}
