//! The tests, by what the user does. They are one program because each program links anew.

mod support;

mod blame_the_cause;
mod check_health;
mod compare_other_names;
mod compare_two_runs;
mod configure_the_gate;
mod find_the_cause;
mod follow_a_history;
mod follow_the_docs;
mod fuse_sources;
mod gate_a_living_cluster;
mod gate_an_upgrade;
mod give_bad_input;
mod judge_effects;
mod judge_many_runs;
mod keep_baselines;
mod keep_secrets;
mod properties;
mod publish_reports;
mod random_graphs;
mod read_a_doubt;
mod read_ansible;
mod read_audit_logs;
mod read_bundles;
mod read_dumps;
mod read_server_logs;
mod read_the_last_line;
mod read_tool_logs;
mod save_a_timeline;
mod trust_the_verdict;
mod use_the_library;
mod use_the_terminal;
#[cfg(all(feature = "watch", unix))]
mod watch_a_deployment;
mod write_own_patterns;
