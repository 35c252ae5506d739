//! Lines that fit the width, in colour or without.

use std::collections::HashMap;
use std::fmt::Write;

use owo_colors::OwoColorize;
pub use owo_colors::Style as Ink;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::base::some_of;
use crate::model::{Finding, Verdict};
use crate::report::formats::Style;
use crate::report::wording::{verdict, words};

pub const PLAIN: Ink = Ink::new();
pub const DIM: Ink = Ink::new().dimmed();
pub const BOLD: Ink = Ink::new().bold();
pub const RED: Ink = Ink::new().red();
pub const GREEN: Ink = Ink::new().green();
pub const YELLOW: Ink = Ink::new().yellow();
pub const CYAN: Ink = Ink::new().cyan();

/// The colour that goes with a sign.
pub fn ink(mark: char, fails: bool) -> Ink {
    let ink = match mark {
        'x' | '-' => RED,
        '!' | '^' | '?' => YELLOW,
        '~' => Ink::new().magenta(),
        _ => GREEN,
    };
    if fails { ink.bold() } else { ink }
}

/// What is doubted or expected has no colour, so that the eye goes to the rest.
pub fn ink_of(finding: &Finding, is_bold: bool) -> Ink {
    if finding.is_proven() { ink(words::mark_of(finding), is_bold) } else { PLAIN }
}

#[derive(Default)]
pub struct Screen {
    pub width: usize,
    pub verbose: bool,
    color: bool,
    out: String,
    column: usize,
    /// Spaces are held back until something follows them.
    pending: usize,
    /// Names that would look alike if each were shortened on its own, each with a form that differs.
    short_names: HashMap<String, String>,
}

impl Screen {
    pub fn new(&Style { width, color, verbose }: &Style) -> Self {
        Self { width, verbose, color, ..Self::default() }
    }

    pub fn room(&self) -> usize {
        self.width.saturating_sub(self.column + self.pending)
    }

    pub fn space(&mut self, count: usize) -> &mut Self {
        self.pending += count;
        self
    }

    pub fn put(&mut self, text: &str, ink: Ink) -> &mut Self {
        let text = cut_to_width(text, self.room());
        let shown = text.trim_end();
        if !shown.is_empty() {
            self.out.extend(std::iter::repeat_n(' ', self.pending));
            self.column += std::mem::take(&mut self.pending) + shown.width();
            let _ = write!(self.out, "{}", shown.style(if self.color { ink } else { PLAIN }));
        }
        self.space(text.len() - shown.len())
    }

    /// Makes sure that these names stay different when they are shortened to `width`.
    pub fn keep_apart<T: AsRef<str>>(&mut self, names: impl IntoIterator<Item = T>, width: usize) {
        let mut alike: HashMap<String, Vec<Vec<char>>> = HashMap::new();
        for name in names.into_iter().filter(|name| name.as_ref().width() > width) {
            alike
                .entry(squeezed(name.as_ref(), width))
                .or_default()
                .push(name.as_ref().chars().collect());
        }
        for mut group in alike.into_values().filter(|group| group.len() > 1) {
            group.sort();
            for (index, name) in group.iter().enumerate() {
                // The part to show begins with the word in which a name differs from the one most like it.
                let neighbours = [index.checked_sub(1), Some(index + 1)]
                    .into_iter()
                    .flatten()
                    .filter_map(|other| group.get(other));
                let same = neighbours
                    .map(|other| name.iter().zip(other).take_while(|(a, b)| a == b).count())
                    .max()
                    .unwrap_or(0);
                let word = name[..same]
                    .iter()
                    .rposition(|c| ".[ ".contains(*c))
                    .map_or(0, |dot| dot + 1)
                    .max(same.saturating_sub(width / 3));
                let rest = String::from_iter(
                    (word > 0).then_some('…').into_iter().chain(name[word..].iter().copied()),
                );
                self.short_names
                    .insert(String::from_iter(name), squeezed_at(&rest, width, width * 2 / 3));
            }
        }
    }

    /// As many of the names as fit the rest of this line and further `lines`, and how many are left out.
    pub fn fitting<T: std::borrow::Borrow<str>>(&self, names: &[T], lines: usize) -> String {
        // Wrapping leaves the end of each line empty, by up to one name.
        let longest = names.iter().map(|name| name.borrow().width()).max().unwrap_or(0);
        let room = self.room() * lines - (lines - 1) * longest.min(self.room() / 2);
        let most =
            (1..=names.len().min(room)).rev().find(|&count| some_of(names, count).width() <= room);
        some_of(names, most.unwrap_or(1))
    }

    /// Ends the line, and leaves one empty line after the text so far.
    pub fn blank_line(&mut self) -> &mut Self {
        if self.out.ends_with("\n\n") { self } else { self.end() }
    }

    pub fn left(&mut self, text: &str, width: usize, ink: Ink) -> &mut Self {
        let short = if text.width() > width { self.short_names.get(text) } else { None };
        let text = squeezed(short.map_or(text, String::as_str), width);
        self.put(&text, ink).space(width.saturating_sub(text.width()))
    }

    pub fn right(&mut self, text: &str, width: usize, ink: Ink) -> &mut Self {
        let text = cut_to_width(text, width);
        self.space(width.saturating_sub(text.width())).put(&text, ink)
    }

    pub fn end(&mut self) -> &mut Self {
        self.out.push('\n');
        (self.column, self.pending) = (0, 0);
        self
    }

    /// Fills the rest of this line, and goes on under where it began.
    pub fn wrap(&mut self, text: &str, ink: Ink) -> &mut Self {
        let indent = self.column + self.pending;
        // A break inside a word could put a runner's `::` at the start of a line.
        let options = textwrap::Options::new(self.room().max(1))
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(text, options).iter().enumerate() {
            self.space(if index > 0 { indent } else { 0 }).put(line, ink).end();
        }
        self
    }

    /// On the rest of this line if it fits there, and else on the next.
    pub fn beside_or_under(&mut self, text: &str, indent: usize, ink: Ink) -> &mut Self {
        if text.width() > self.room() { self.end().space(indent) } else { self }.wrap(text, ink)
    }

    /// Whole lines that are meant to be copied, and so are neither wrapped nor cut.
    pub fn verbatim(&mut self, lines: &str) {
        self.out += lines;
    }

    pub fn filled_lines(&self) -> usize {
        self.out.lines().filter(|line| !line.is_empty()).count()
    }

    /// Keeps no more than `most` lines. The empty ones go first, and the last then says what else is left out.
    pub fn cut_to(&mut self, most: usize) {
        let mut lines: Vec<_> = self.out.split_inclusive('\n').collect();
        if lines.len() > most {
            lines.retain(|line| *line != "\n");
        }
        let hidden = if lines.len() > most { lines.split_off(most - 1).len() } else { 0 };
        self.out = lines.concat();
        if hidden > 0 {
            self.space(2).put(&format!("and {hidden} more lines: see --verbose"), DIM).end();
        }
    }

    /// The verdict is the last line, with the first of `parts` and all that fit beside it.
    pub fn verdict(mut self, verdict: Verdict, parts: &[String]) -> String {
        let ink = if verdict == Verdict::Pass { GREEN } else { RED };
        let beside = if parts.join("; ").width() + 6 <= self.blank_line().room() {
            parts.len()
        } else {
            parts.len().min(1)
        };
        if beside < parts.len() {
            self.space(6).wrap(&parts[beside..].join("; "), PLAIN);
        }
        self.put(verdict::word(verdict), ink.bold())
            .space(2)
            .wrap(&parts[..beside].join("; "), BOLD);
        self.out
    }

    pub fn finish(self) -> String {
        self.out
    }
}

pub fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> usize {
    texts.into_iter().map(|text| text.as_ref().width()).max().unwrap_or(0)
}

fn cut_to_width(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    text.chars().take_while(fits).chain((width > 0).then_some('…')).collect()
}

/// Long names often differ only at their ends, so a name loses its middle.
fn squeezed(name: &str, width: usize) -> String {
    squeezed_at(name, width, width / 3 + 1)
}

fn squeezed_at(name: &str, width: usize, head: usize) -> String {
    if name.width() <= width || width < 5 {
        return cut_to_width(name, width);
    }
    let head = cut_to_width(name, head);
    let reversed = cut_to_width(&String::from_iter(name.chars().rev()), width - head.width() + 1);
    head.chars().chain(reversed.chars().rev().skip(1)).collect()
}
