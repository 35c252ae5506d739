//! The versions of the tools that a log prints. A new version is a likely cause when nothing else has changed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::Text;

/// One of these stands in every line that gives a version, so that other lines cost nothing.
pub const SIGNS: [&str; 7] = [
    "/hostedtoolcache/", "Terraform v", "OpenTofu v", "- Installed ", "eksctl version ",
    "Client Version: ", "version.BuildInfo{",
];
const MOST: usize = 32;

/// Each form has a group for the tool and one for its version.
static FORMS: LazyLock<Regex> = LazyLock::new(|| {
    let tools = [
        r"/hostedtoolcache/([\w-]+)/v?",
        r"\b(Terraform|OpenTofu) v",
        r"- Installed ([\w-]+/[\w-]+) v",
        r"\b(eksctl) version ",
        r"\b(Client) Version: v",
        r#"version\.(BuildInfo)\{Version:"v"#,
    ];
    Regex::new(&format!(r"(?-u)(?:{})(\d+\.\d+[\w.+-]*)", tools.join("|")))
        .expect("the forms are valid")
});

/// Keeps the first version of each tool.
pub fn note(line: &[u8], versions: &mut BTreeMap<Text, Text>) {
    let Some(found) = FORMS.captures(line) else { return };
    let mut groups = found.iter().skip(1).flatten().map(|group| group.as_bytes());
    if let (Some(tool), Some(version), ..MOST) = (groups.next(), groups.next(), versions.len()) {
        let tool = match tool {
            b"Client" => "kubectl".into(),
            b"BuildInfo" => "helm".into(),
            name => Text::from_bytes(&name.to_ascii_lowercase()),
        };
        versions.entry(tool).or_insert_with(|| Text::from_bytes(version));
    }
}
