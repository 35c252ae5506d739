//! Shortens the names of steps that are command lines.
//!
//! A command line can hold a credential in any shape. So only words that are known to be plain are
//! kept, and not even those in a place where a credential could stand.

use rustc_hash::FxHashMap;

use crate::base::Text;
use crate::model::{Facts, Sighting};

/// GitHub's runner prints what a step runs, and not the name that the workflow gives it.
const TOOL: &str = "github-actions";
const MOST_ARGUMENTS: usize = 6;
/// The short flags whose value is a file, a folder, a module or a namespace in all common programs.
const HARMLESS_FLAGS: [&str; 4] = ["-f", "-C", "-m", "-n"];
/// What stands for a word that is not kept.
pub const MASK: &str = "*";
/// After a word that ends in one of these, only the names of flags are kept.
const WARNING_SIGNS: [&str; 20] = [
    "auth", "cred", "credentials", "creds", "echo", "key", "keys", "literal", "login", "pass",
    "passphrase", "passwd", "password", "pat", "printf", "pw", "pwd", "secret", "token", "user",
];

impl Facts {
    /// Keeps no more of a command line than [`short_names`] allows.
    pub fn shorten_commands(&mut self) {
        let short = short_names(self.sightings.iter());
        let commands = self.sightings.iter_mut().filter(|seen| is_command(seen));
        let names = commands.map(|command| &mut command.name);
        for name in names.chain(self.run.evidence.iter_mut().filter_map(|said| said.about.as_mut()))
        {
            *name = short.get(name).unwrap_or(name).clone();
        }
    }
}

/// The new name of each step whose name changes. Commands that come out alike are numbered in the order in
/// which they ran. Shortening twice changes nothing.
fn short_names<'a>(run: impl Iterator<Item = &'a Sighting>) -> FxHashMap<Text, Text> {
    let mut steps: Vec<_> = run.filter(|step| is_command(step)).collect();
    steps.sort_by_key(|step| step.at);
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let renamed = |step: &Sighting| {
        let short = shortened(&step.name);
        let name = match *counts.entry(short.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => short,
            number => format!("{short} ({number})"),
        };
        (name != *step.name).then(|| (step.name.clone(), name.into()))
    };
    steps.into_iter().filter_map(renamed).collect()
}

fn is_command(step: &Sighting) -> bool {
    step.tool.as_deref() == Some(TOOL)
}

fn shortened(command: &str) -> String {
    // A script often begins with a comment that says what it does.
    let mut words = shlex::Shlex::new(command.trim_start_matches(['#', ' ']))
        .skip_while(|word| word.contains('='));
    let is_path = |word: &String| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "./_-*".contains(c))
    };
    let mut kept = vec![words.next().filter(is_path).unwrap_or("script".into())];
    for word in words.take(MOST_ARGUMENTS) {
        let is_short_flag =
            word.starts_with('-') && !word.starts_with("--") && !HARMLESS_FLAGS.contains(&&*word);
        // An address is often followed by a user and a password.
        let is_address_or_syntax =
            word.contains([':', '@']) || word.starts_with(['|', '&', ';', '<', '>', '(']);
        if is_short_flag || is_address_or_syntax {
            break;
        }
        let is_risky = kept.iter().any(|earlier| warns(earlier));
        let is_flag = |word: &str| word.starts_with("--") && is_plain(word);
        kept.push(match word.split_once('=').filter(|(flag, _)| is_flag(flag)) {
            Some((flag, value)) if is_risky || warns(flag) || !is_plain(value) => {
                format!("{flag}={MASK}")
            }
            Some(_) => word,
            None if is_flag(&word) || HARMLESS_FLAGS.contains(&&*word) => word,
            None if is_risky || !is_plain(&word) => MASK.into(),
            None => word,
        });
    }
    kept.join(" ")
}

fn warns(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    word.split(|c: char| !c.is_ascii_alphabetic())
        .any(|piece| WARNING_SIGNS.iter().any(|sign| piece.ends_with(sign)))
}

/// Whether it is made of lower-case words and of short ones like `e2e` or `v2`.
fn is_plain(word: &str) -> bool {
    let is_word = |piece: &str| {
        let most = if piece.contains(|c: char| c.is_ascii_digit()) { 3 } else { 16 };
        piece.len() <= most && piece.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    !word.is_empty() && word.split(['-', '_', '.', '/']).all(is_word)
}

#[cfg(test)]
mod tests {
    use super::shortened;

    #[test]
    fn a_name_keeps_no_word_that_could_be_a_credential() {
        for (command, expected) in [
            ("kubectl apply -f k8s/keystone.yaml", "kubectl apply -f k8s/keystone.yaml"),
            ("pytest --cov=shop --tag=Xy7", "pytest --cov=shop --tag=*"),
            ("DB_PASS='two words' ./migrate up", "./migrate up"),
            ("mysql -uroot -psecret", "mysql"),
            ("curl --user=admin host", "curl --user=* *"),
            ("gpg --passphrase lowercase", "gpg --passphrase *"),
            ("echo lowercase | docker login", "echo *"),
            ("vault login --method ldap lowercase", "vault login --method * *"),
            ("./deploy fix-login --wait", "./deploy fix-login --wait"),
            ("helm install db --set pin=1234", "helm install db --set *"),
            ("mc alias set s3 https://host admin lowercase", "mc alias set s3"),
            ("./deploy hunter2 \"unclosed", "./deploy *"),
            ("# Install the add-ons", "Install the add-ons"),
            ("KEY=value", "script"),
        ] {
            assert_eq!([shortened(command), shortened(expected)], [expected; 2]);
        }
    }
}
