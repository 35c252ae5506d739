//! Pairs two steps that stand in the same place and differ in one word, such as a branch name.

use similar::DiffOp;

use crate::base::generated::lasting_words;
use crate::read::command::MASK;
use crate::timeline::catalogue::Catalogue;

/// How many new steps may stand between a step and its counterpart.
const REACH: usize = 8;

/// The word after one of these says what a command does, as in `npm run lint` or `kubectl apply -f db.yaml`.
const BEFORE_ITS_SUBJECT: [&str; 4] = ["-f", "-m", "exec", "run"];
/// So does one of these, wherever it stands.
const VERBS: [&str; 16] = [
    "apply",
    "build",
    "clean",
    "create",
    "delete",
    "deploy",
    "destroy",
    "down",
    "install",
    "lint",
    "plan",
    "start",
    "stop",
    "uninstall",
    "up",
    "upgrade",
];

/// A step in a sequence. Two with the same number are already paired.
#[derive(Clone, Copy)]
pub struct NumberedStep<'a> {
    pub number: usize,
    pub name: &'a str,
}

/// The positions of the steps that are the same though their names differ.
pub fn pairs(
    known: &[NumberedStep<'_>],
    own: &[NumberedStep<'_>],
    catalogue: Catalogue<'_>,
) -> Vec<(usize, usize)> {
    let [old, new] =
        [known, own].map(|steps| steps.iter().map(|step| step.number).collect::<Vec<_>>());
    let mut found = Vec::new();
    for replaced in crate::base::sequence::edits(&old, &new)
        .iter()
        .filter(|op| matches!(op, DiffOp::Replace { .. }))
    {
        let mut rest = replaced.new_range();
        for position in replaced.old_range() {
            let is_twin = |other: &usize| {
                differ_in_one_argument(known[position].name, own[*other].name, catalogue)
            };
            if let Some(other) = rest.clone().take(REACH).find(is_twin) {
                found.push((position, other));
                rest.start = other + 1;
            }
        }
    }
    found
}

/// `make test` is not `make lint`, and `helm install loki` is not `helm install vault`. So the word
/// that differs must be neither a program, nor its subcommand, nor the name of known software.
fn differ_in_one_argument(one: &str, other: &str, catalogue: Catalogue<'_>) -> bool {
    let [ours, theirs] = [one, other].map(|name| name.split_whitespace().collect::<Vec<_>>());
    let different = ours.iter().zip(&theirs).enumerate().filter(|(_, (a, b))| a != b);
    // A word like `login` in a branch's name masks the words after it, so those tell nothing.
    let mut rest = different.clone().skip(1);
    let (Some((position, (ours_word, theirs_word))), true) =
        (different.clone().next(), rest.all(|(_, (a, b))| a.ends_with(MASK) || b.ends_with(MASK)))
    else {
        return false;
    };
    let first_argument = if ours[0].contains(['/', '.']) { 1 } else { 2 };
    let is_software = |word: &str| word.split(['/', '.', '=']).any(|piece| catalogue.knows(piece));
    let is_subject = position < first_argument
        || (BEFORE_ITS_SUBJECT.contains(&ours[position - 1])
            && lasting_words(ours_word) != lasting_words(theirs_word));
    ours.len() == theirs.len()
        && !is_subject
        && ![ours_word, theirs_word].iter().any(|word| is_software(word) || VERBS.contains(word))
}
