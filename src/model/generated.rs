//! Tells the parts of a name that a machine made up from those that a person chose.

use std::borrow::Cow;

/// What Kubernetes draws random suffixes from: no vowels, so that they spell nothing.
const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
/// Real words that happen to fit that alphabet.
const WORDS: [&str; 16] = [
    "dhcp4", "dhcp6", "dhcpd", "grpcs", "http2", "httpd", "https", "mqtts", "mssql", "nfsv4",
    "pgsql", "rdbms", "sftpd", "smtpd", "smtps", "tftpd",
];

fn is_hex(word: &str) -> bool {
    word.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_generated(word: &str) -> bool {
    let random = matches!(word.len(), 5 | 8..=10) && word.bytes().all(|b| ALPHABET.contains(&b));
    (random && !WORDS.contains(&word)) || is_hash(word)
}

/// Git's short ones have seven digits.
fn is_hash(word: &str) -> bool {
    word.len() >= 7 && is_hex(word) && word.bytes().any(|b| b.is_ascii_digit())
}

/// Any text, such as a command, with `*` for each commit or build number in it.
pub fn without_hashes(text: &str) -> String {
    let is_break = |c: char| !c.is_ascii_alphanumeric();
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(is_break);
        if is_hash(word) { piece.replacen(word, "*", 1) } else { piece.to_owned() }
    };
    text.split_inclusive(is_break).map(mask).collect()
}

fn starts_with_uuid(words: &[&str]) -> bool {
    words.len() >= 5 && words.iter().zip([8, 4, 4, 4, 12]).all(|(w, n)| w.len() == n && is_hex(w))
}

/// The name with `*` for each generated word: `solver-x7k2p` becomes `solver-*`.
pub fn masked(name: &str) -> Cow<'_, str> {
    if !name.split('-').skip(1).any(is_generated) && !starts_with_hash(name) {
        return name.into();
    }
    let words: Vec<_> = name.split('-').collect();
    let mut kept = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let uuid = starts_with_uuid(&words[at..]);
        let mask = uuid || (is_generated(words[at]) && (at > 0 || starts_with_hash(name)));
        kept.push(if mask { "*" } else { words[at] });
        at += if uuid { 5 } else { 1 };
    }
    kept.join("-").into()
}

/// A first word is the name itself, and only a long hash is not mistaken for one.
fn starts_with_hash(name: &str) -> bool {
    name.split('-').next().is_some_and(|word| is_hex(word) && word.len() >= 8 && is_generated(word))
}

/// Words after which a number is that of a pull request or a build.
const NUMBERED: [&str; 8] = ["build", "ci", "job", "mr", "pr", "preview", "review", "run"];

/// The words of a name, each with whether it is an id that changes from run to run.
pub fn words_and_ids(name: &str) -> Vec<(&str, bool)> {
    let words: Vec<_> = name.split('-').collect();
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit());
    let mut ids = vec![false; words.len()];
    for (at, &word) in words.iter().enumerate() {
        let is_year = word.len() == 4 && word.starts_with("20");
        let is_joined = NUMBERED.iter().any(|lead| word.strip_prefix(lead).is_some_and(is_number));
        if starts_with_uuid(&words[at..]) {
            ids[at..at + 5].fill(true);
        }
        ids[at] |= is_joined
            || (is_generated(word) && (at > 0 || starts_with_hash(name)))
            || (is_number(word) && word.len() >= 4 && !is_year);
        if at > 0 && NUMBERED.contains(&words[at - 1]) && (ids[at] || is_number(word)) {
            ids[at - 1..=at].fill(true);
        }
    }
    words.into_iter().zip(ids).collect()
}

/// Whether it is the name of a pull request's environment, such as `pr-42` or `review-a1b2c3d`.
pub fn is_for_review(name: &str) -> bool {
    let mut words = name.split('-').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    words.any(|word| ["mr", "pr", "preview", "review"].contains(&word))
}

/// Whether a name holds such an id, as `pr-42` and `services-4821` do.
pub fn has_id(name: &str) -> bool {
    words_and_ids(name).iter().any(|(_, is_id)| *is_id)
}

/// A name without its ids: `shop` for `pr-42-shop`. Nothing, if no word is left.
pub fn without_ids(name: &str) -> Option<String> {
    let kept: Vec<_> =
        words_and_ids(name).into_iter().filter(|(_, is_id)| !is_id).map(|(word, _)| word).collect();
    Some(kept.join("-")).filter(|name| !name.is_empty())
}

/// Words that name an environment or a region. A number may follow them, as in `eu1`.
const PLACES: [&str; 26] = [
    "ap",
    "apac",
    "blue",
    "central",
    "dev",
    "development",
    "east",
    "emea",
    "eu",
    "green",
    "north",
    "prd",
    "preprod",
    "preview",
    "prod",
    "production",
    "qa",
    "sandbox",
    "south",
    "stage",
    "staging",
    "stg",
    "uat",
    "uk",
    "us",
    "west",
];

/// The words of a name that are the same in every cluster: all but its ids, environments and regions.
pub fn lasting_words(name: &str) -> String {
    let dashed = name.replace(|c: char| !c.is_alphanumeric(), "-");
    let mut follows_place = false;
    let lasts = |(word, is_id): &(&str, bool)| {
        let bare = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_place = PLACES.iter().any(|place| place.eq_ignore_ascii_case(bare));
        let is_its_number = std::mem::replace(&mut follows_place, is_place) && bare.is_empty();
        !(*is_id || is_place || is_its_number || word.is_empty())
    };
    words_and_ids(&dashed)
        .into_iter()
        .filter(lasts)
        .map(|(word, _)| word)
        .collect::<Vec<_>>()
        .join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_words_are_masked_and_chosen_ones_are_not() {
        for (name, expected) in [
            ("solver-x7k2p", "solver-*"),
            ("envoy-default-eg-e41e7b31", "envoy-default-eg-*"),
            ("pvc-0b5c3e0a-7c1d-4f6e-9a52-3d1f0c8b7e44", "pvc-*"),
            ("backup-29143560", "backup-*"),
            ("migrate-4f2a9c1", "migrate-*"),
            ("ingress-https", "ingress-https"),
            ("keystone-api", "keystone-api"),
            ("rook-ceph-mon-a", "rook-ceph-mon-a"),
        ] {
            assert_eq!(masked(name), expected);
        }
    }

    #[test]
    fn ids_are_left_out_and_years_and_small_numbers_are_not() {
        let names = [
            "services-4821",
            "e2e-9qzt4",
            "pr-42-shop",
            "review-a1b2c3d",
            "openstack-2024",
            "team-7",
        ];
        let left = names.map(|name| without_ids(name).unwrap_or_default());
        assert_eq!(left, ["services", "e2e", "shop", "", "openstack-2024", "team-7"]);
    }
}
