//! Tells at once that none of a reader's patterns can match in a large piece of a command's output.

use regex_syntax::hir::{Hir, HirKind};

use super::{Pattern, Signs};

/// Finds the texts of which every matching line must hold one. Nothing, if a pattern has no such text.
pub fn signs(patterns: &[Pattern]) -> Option<Signs> {
    let mut texts = Vec::new();
    for pattern in patterns {
        let mut parser = regex_syntax::ParserBuilder::new().utf8(false).build();
        texts.extend(required(&parser.parse(pattern.as_str()).ok()?)?);
    }
    texts.sort();
    texts.dedup();
    Some(Signs::new(&texts))
}

fn required(expression: &Hir) -> Option<Vec<Vec<u8>>> {
    match expression.kind() {
        HirKind::Literal(text) => Some(vec![text.0.to_vec()]),
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required(&repeated.sub),
        HirKind::Alternation(choices) => {
            Some(choices.iter().map(required).collect::<Option<Vec<_>>>()?.concat())
        }
        // Any part would do, and a long text is rarely met by chance.
        HirKind::Concat(parts) => {
            parts.iter().filter_map(required).max_by_key(|texts| texts.iter().map(Vec::len).min())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_needs_its_longest_text_or_one_of_each_choice() {
        let texts = |pattern| required(&regex_syntax::parse(pattern).unwrap());
        assert_eq!(
            texts(r"^(\S+): (?:Creating|Modifying)\.+"),
            Some(vec![b"Creating".into(), b"Modifying".into()])
        );
        assert_eq!(texts(r"(?:done)?\d+"), None);
    }
}
