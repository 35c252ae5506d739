use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain([root().join("README.md")]);
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let opening = format!("```{language}\n");
    let of_page = |text: &str| {
        text.split(&opening)
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let blocks: Vec<_> = pages().iter().flat_map(|(_, text)| of_page(text)).collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn each_console_example_prints_what_it_shows() {
    for block in blocks("console") {
        let (call, shown) = block.split_once('\n').unwrap();
        let arguments = call.strip_prefix("$ bootdiff ").unwrap();
        let outcome = Outcome::of(&mut command(root(), arguments));
        assert_eq!(outcome.err + &outcome.out, shown, "{call}");
    }
}

#[test]
fn the_readmes_first_commands_print_the_diffs_in_its_pictures() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let printed =
        readme.lines().filter_map(|line| line.strip_prefix("cargo run -- ")).map(|arguments| {
            let outcome = Outcome::of(&mut command(root(), arguments));
            assert_eq!(outcome.status, 1);
            outcome.out
        });
    // If this changes, run scripts/make-pictures.
    insta::assert_snapshot!(printed.collect::<Vec<_>>().join("\n"));
}

#[test]
fn each_yaml_example_is_valid() {
    for block in blocks("yaml") {
        match block.starts_with("# bootdiff.yaml") {
            true => _ = config(&block),
            false => _ = serde_yaml::from_str::<serde_yaml::Value>(&block).expect(&block),
        }
    }
}

#[test]
fn each_link_leads_somewhere() {
    for (path, text) in pages() {
        let targets = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(file.exists(), "{target} in {}", path.display());
            assert!(
                anchor.is_empty() || anchors(&file).iter().any(|own| own == anchor),
                "{target} in {}",
                path.display()
            );
        }
    }
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let is_kept = |c: &char| c.is_alphanumeric() || " -".contains(*c);
    headings
        .map(|line| line.chars().filter(is_kept).collect::<String>().trim().replace(' ', "-"))
        .collect()
}

#[test]
fn each_doubt_and_each_warning_has_its_row() {
    let page = fs::read_to_string(root().join("docs/reference.md")).unwrap();
    let doubts = ["Doubt", "Untimed"].map(|name| ("doubt", name));
    for (file, name) in doubts.into_iter().chain([("warning", "Code")]) {
        let source = fs::read_to_string(root().join(format!("src/model/{file}.rs"))).unwrap();
        let body = source.split(&format!("pub enum {name} {{")).nth(1).unwrap().split('}').next();
        let variants = body.unwrap().lines().filter_map(|line| line.trim().strip_suffix(','));
        for variant in variants.filter(|variant| !["Other", "Retired"].contains(variant)) {
            let code = match variant {
                "NoTime" => "untimed".into(),

                _ => variant.to_lowercase(),
            };
            let row = format!("| `{code}` |");
            assert!(page.replace('-', "").contains(&row), "{variant}");
        }
    }
}

#[test]
fn each_module_imports_only_those_above_it_in_the_architecture() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page
        .split("| Folder | Job |")
        .nth(1)
        .unwrap()
        .lines()
        .skip(2)
        .take_while(|line| !line.is_empty());
    let layers: Vec<Vec<_>> = rows
        .map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect())
        .collect();
    // The longest name in the table that a path begins with gives its row.
    let layer = |path: &str| {
        let names = layers
            .iter()
            .zip(0..)
            .flat_map(|(names, row)| names.iter().map(move |name| (name, row)));
        let fitting = names.filter(|(name, _)| path.starts_with(**name));
        fitting.max_by_key(|(name, _)| name.len()).map(|(_, row)| row)
    };
    let source = root().join("src");
    for entry in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap().to_str().unwrap();
        if !path.ends_with(".rs") || ["compare/mod.rs", "compare/example.rs"].contains(&path) {
            continue;
        }
        let (own, text) = (layer(path).expect(path), fs::read_to_string(entry.path()).unwrap());
        let code = text.split("#[cfg(test)]").next().unwrap().replace("pub(in crate::", "");
        for import in
            code.split("crate::").skip(1).filter(|rest| rest.starts_with(char::is_lowercase))
        {
            let target = import.split([';', '(', '\n']).next().unwrap().replace("::", "/");
            assert!(layer(&target).expect(&target) <= own, "{path} imports {target}");
        }
    }
}
