//! A search for many plain texts at once.

use aho_corasick::{AhoCorasick, MatchKind};

/// The crate uses the processor's vectors only in a leftmost search for at most 64 texts. That is ten times as
/// fast as its other searches, so a longer list is searched in several passes.
const TEXTS_IN_ONE_PASS: usize = 48;

#[derive(Clone)]
pub struct Signs(Vec<AhoCorasick>);

impl Signs {
    pub fn new(texts: &[impl AsRef<[u8]>]) -> Self {
        let pass = |texts| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(texts);
        let passes = texts.chunks(TEXTS_IN_ONE_PASS).map(pass).collect::<Result<_, _>>();
        Self(passes.expect("a configuration's size bounds them"))
    }

    pub fn are_in(&self, text: &[u8]) -> bool {
        self.0.iter().any(|pass| pass.is_match(text))
    }
}
