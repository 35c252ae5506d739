//! Tells the parts of a name that a machine made up from those that a person chose.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// What Kubernetes draws random suffixes from: no vowels, so that they spell nothing.
const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
/// Real words that happen to fit that alphabet.
const WORDS: [&str; 16] = [
    "dhcp4", "dhcp6", "dhcpd", "grpcs", "http2", "httpd", "https", "mqtts", "mssql", "nfsv4",
    "pgsql", "rdbms", "sftpd", "smtpd", "smtps", "tftpd",
];

/// Words after which a number is that of a pull request or a build.
const NUMBERED: [&str; 8] = ["build", "ci", "job", "mr", "pr", "preview", "review", "run"];
/// Words that name an environment or a region. A number may follow them, as in `eu1`.
const PLACES: [&str; 26] = [
    "ap", "apac", "blue", "central", "dev", "development", "east", "emea", "eu", "green", "north",
    "prd", "preprod", "preview", "prod", "production", "qa", "sandbox", "south", "stage",
    "staging", "stg", "uat", "uk", "us", "west",
];

/// Where a word of a name comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// A person chose it, and it is the same in every run.
    Chosen,
    /// It names an environment or a region.
    Place,
    /// It is the number of a build or a pull request, or the word that announces one.
    Serial,
    /// It is a random suffix, a hash or a UUID.
    Random,
}

/// The words of a name, each with its origin. A UUID is one word. Every rule about names builds on this.
fn words(name: &str) -> Vec<(&str, Origin)> {
    let mut found: Vec<(&str, Origin)> = Vec::new();
    let mut rest = Some(name);
    while let Some(text) = rest {
        let word = leading_uuid(text).or(text.split('-').next()).unwrap_or(text);
        rest = text[word.len()..].strip_prefix('-');
        let mut origin = origin_of(word, found.is_empty());
        if let Some((before, its_origin)) = found.last_mut() {
            let is_id = is_number(word) || matches!(origin, Origin::Serial | Origin::Random);
            if is_id && NUMBERED.contains(before) {
                *its_origin = Origin::Serial;
                origin = if origin == Origin::Random { origin } else { Origin::Serial };
            } else if is_number(word) && origin == Origin::Chosen && is_place(before) {
                origin = Origin::Place;
            }
        }
        found.push((word, origin));
    }
    found
}

/// The origin of a word, as far as the word before it does not matter.
fn origin_of(word: &str, is_first: bool) -> Origin {
    let is_suffix = matches!(word.len(), 5 | 8..=10)
        && word.bytes().all(|b| ALPHABET.contains(&b))
        && !WORDS.contains(&word);
    // A first word is the name itself, and only a long hash is not mistaken for one.
    let is_random =
        if is_first { is_hash(word) && word.len() >= 8 } else { is_suffix || is_hash(word) };
    let is_year = word.len() == 4 && word.starts_with("20");
    let is_numbered = NUMBERED.iter().any(|lead| word.strip_prefix(lead).is_some_and(is_number));
    if is_date(word) {
        Origin::Chosen
    } else if is_random || word.contains('-') {
        Origin::Random
    } else if is_numbered || (is_number(word) && word.len() >= 4 && !is_year) {
        Origin::Serial
    } else if is_place(word) {
        Origin::Place
    } else {
        Origin::Chosen
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit())
}

/// Such as `20260301`, by which people tell one migration from the next.
fn is_date(word: &str) -> bool {
    word.len() == 8
        && word.starts_with("20")
        && chrono::NaiveDate::parse_from_str(word, "%Y%m%d").is_ok()
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

/// Git's short hashes have seven digits.
fn is_hash(word: &str) -> bool {
    word.len() >= 7 && is_hex(word) && word.bytes().any(|b| b.is_ascii_digit())
}

fn is_place(word: &str) -> bool {
    let bare = word.trim_end_matches(|c: char| c.is_ascii_digit());
    PLACES.iter().any(|place| place.eq_ignore_ascii_case(bare))
}

fn leading_uuid(text: &str) -> Option<&str> {
    let mut groups = text.split('-');
    let fits = |length| groups.next().is_some_and(|group| group.len() == length && is_hex(group));
    [8, 4, 4, 4, 12].into_iter().all(fits).then(|| &text[..36])
}

/// The words of a name that have one of these origins.
fn only(name: &str, origins: &[Origin]) -> String {
    let kept = words(name)
        .into_iter()
        .filter(|(word, origin)| !word.is_empty() && origins.contains(origin));
    kept.map(|(word, _)| word).collect::<Vec<_>>().join("-")
}

/// The name with `*` for each random word: `solver-x7k2p` becomes `solver-*`.
pub fn masked(name: &str) -> Cow<'_, str> {
    let words = words(name);
    if words.iter().all(|(_, origin)| *origin != Origin::Random) {
        return name.into();
    }
    let shown =
        words.iter().map(|&(word, origin)| if origin == Origin::Random { "*" } else { word });
    shown.collect::<Vec<_>>().join("-").into()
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

/// Whether it is the name of a pull request's environment, such as `pr-42` or `review-a1b2c3d`.
pub fn is_for_review(name: &str) -> bool {
    let bare = |word| str::trim_end_matches(word, |c: char| c.is_ascii_digit());
    words(name).iter().any(|(word, _)| ["mr", "pr", "preview", "review"].contains(&bare(word)))
}

/// Whether a name ends in a long number that is no date.
pub fn ends_in_counter(name: &str) -> bool {
    words(name).last().is_some_and(|&(word, origin)| {
        word.len() >= 8 && is_number(word) && origin != Origin::Chosen
    })
}

/// Whether a name holds an id that changes from run to run, as `pr-42` and `services-4821` do.
pub fn has_id(name: &str) -> bool {
    !only(name, &[Origin::Serial, Origin::Random]).is_empty()
}

/// A name without its ids: `shop` for `pr-42-shop`. Nothing, if no word is left.
pub fn without_ids(name: &str) -> Option<String> {
    Some(only(name, &[Origin::Chosen, Origin::Place])).filter(|name| !name.is_empty())
}

/// A name with `*` for a version such as `1-4-2` or `v2`, and for a last number, by which charts count their Jobs.
/// Nothing, if it has neither.
pub fn without_version(name: &str) -> Option<String> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"-(?:v?\d+(?:[-.]\d+)+|v\d+)(-|$)|-\d+$").expect("it is valid")
    });
    match VERSION.replace_all(name, "-*$1") {
        Cow::Owned(stem) => Some(stem),
        Cow::Borrowed(_) => None,
    }
}

/// The words of a name that are the same in every cluster: all but its ids, environments and regions.
pub fn lasting_words(name: &str) -> String {
    only(&name.replace(|c: char| !c.is_alphanumeric(), "-"), &[Origin::Chosen])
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
            ("migrate-20260301", "migrate-20260301"),
            ("ingress-https", "ingress-https"),
            ("keystone-api", "keystone-api"),
            ("rook-ceph-mon-a", "rook-ceph-mon-a"),
        ] {
            assert_eq!(masked(name), expected);
        }
    }

    #[test]
    fn a_version_is_one_word() {
        let stems = ["migrate-1-4-2", "migrate-v1.5-job", "migrate-7", "osd-0-prepare"]
            .map(without_version);
        assert_eq!(
            stems.each_ref().map(Option::as_deref),
            [Some("migrate-*"), Some("migrate-*-job"), Some("migrate-*"), None]
        );
    }

    #[test]
    fn ids_are_left_out_and_years_and_small_numbers_are_not() {
        let names = [
            "services-4821", "e2e-9qzt4", "pr-42-shop", "review-a1b2c3d", "openstack-2024",
            "team-7",
        ];
        let left = names.map(|name| without_ids(name).unwrap_or_default());
        assert_eq!(left, ["services", "e2e", "shop", "", "openstack-2024", "team-7"]);
    }
}
