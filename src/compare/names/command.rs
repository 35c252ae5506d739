//! Which words of a step's name say what it does, and which are only what it is given.

use crate::base::{Both, generated};
use crate::read::command::MASK;
use crate::timeline::catalogue::Catalogue;

/// The word after one of these is what a command runs, as in `npm run lint` or `kubectl apply -f db.yaml`.
const BEFORE_ITS_SUBJECT: &str = "-f -m exec run ansible-playbook bash bun deno env java node perl php pwsh python \
    python3 ruby sh source sudo time zsh";
/// One of these says what a command does, wherever it stands.
const VERBS: &str = "apply build clean create delete deploy destroy down install lint plan start stop uninstall up upgrade";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_file(word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The program, its subcommand, what it runs, and any verb or known software. So `make test` is not `make lint`,
/// and `helm install loki` is not `helm install vault`.
pub fn of(step: &str, catalogue: Catalogue<'_>) -> String {
    let words: Vec<_> = step.split_whitespace().collect();
    let mut command = Vec::new();
    for (position, &word) in words.iter().enumerate() {
        let is_subcommand = position == 1 && !words[0].contains(['/', '.']);
        let is_software = || word.split(['/', '=']).any(|piece| catalogue.knows(piece));
        if position == 0
            || (!is_file(word) && (is_subcommand || lists(VERBS, word) || is_software()))
        {
            command.push(word.to_owned());
        } else if lists(BEFORE_ITS_SUBJECT, words[position - 1]) {
            command.push(generated::lasting_words(word));
        }
    }
    command.join(" ")
}

/// Whether two steps differ in their files and in at most one other word, such as the name of a branch.
/// A word that is masked in one of them may be any.
pub fn differ_in_one_argument(steps: Both<&str>) -> bool {
    let words =
        steps.map(|step| Vec::from_iter(step.split_whitespace().filter(|word| !is_file(word))));
    words.as_ref().zip(words.as_ref().swapped()).all(|(ours, theirs)| {
        let only_ours = ours.iter().filter(|word| !word.ends_with(MASK) && !theirs.contains(word));
        only_ours.count() <= 1 + theirs.iter().filter(|word| word.ends_with(MASK)).count()
    })
}
