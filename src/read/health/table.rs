//! The table in `conditions.yaml`, which says what conditions and phases mean.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ConditionTable {
    pub readiness: Vec<String>,
    pub good: Vec<String>,
    pub bad: Vec<String>,
    pub done: Vec<String>,
    pub busy: Vec<String>,
    pub bad_reasons: Vec<String>,
    pub excuses: Vec<String>,
    pub fickle: Vec<String>,
    pub phases: Phases,
    pub successes: Vec<String>,
}

#[derive(Deserialize)]
pub struct Phases {
    pub good: Vec<String>,
    pub pending: Vec<String>,
    pub broken: Vec<String>,
}

pub static TABLE: LazyLock<ConditionTable> = LazyLock::new(|| {
    crate::base::yaml::from_str(include_str!("conditions.yaml")).expect("a test reads it")
});

pub fn lists(list: &[String], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
