use std::fs;
use std::process::Stdio;

use unicode_width::UnicodeWidthStr;

use crate::support::*;

const DIFF: &str = "diff stable.log identity.log";

#[test]
fn the_exit_status_is_the_verdict() {
    let desk = Desk::new();
    let calls = [
        "diff stable.log full.log",
        DIFF,
        "matrix full.log full.log",
        "matrix full.log full.log stable.log",
        "diff full.log",
        "--help",
    ];
    assert_eq!(calls.map(|call| desk.run(call).status), [0, 1, 0, 1, 2, 0]);
}

#[test]
fn colour_follows_the_conventions() {
    let desk = Desk::new();
    let is_coloured = |flag: &str, variables: &[&str]| {
        let mut command = desk.command(&format!("{DIFF} {flag}"));
        Outcome::of(command.envs(variables.iter().map(|name| (name, "1")))).out.contains('\x1b')
    };
    assert!(!is_coloured("", &[]) && is_coloured("", &["CLICOLOR_FORCE"]));
    assert!(
        !is_coloured("", &["CLICOLOR_FORCE", "NO_COLOR"])
            && is_coloured("--color always", &["NO_COLOR"])
    );
    assert!(
        !is_coloured("--color never", &["CLICOLOR_FORCE"])
            && !is_coloured("--color always -f json", &[])
    );
}

#[test]
fn text_fits_the_terminal() {
    let desk = Desk::new();
    desk.write("日本語のとても長いファイル名のログがここにあります.log", desk.read("identity.log"));
    let is_to_paste = |line: &str| line.starts_with("  - {kind:");
    let calls = [
        "diff stable.log full.log 日本語のとても長いファイル名のログがここにあります.log",
        "timeline full.log",
        "matrix full.log stable.log identity.log",
    ];
    for (call, columns) in
        calls.iter().flat_map(|call| [50, 80, 140].map(|columns| (call, columns)))
    {
        for flag in ["", "--verbose"] {
            let out = Outcome::of(
                desk.command(&format!("{call} {flag}")).env("COLUMNS", columns.to_string()),
            )
            .out;
            assert!(
                out.lines().count() > 30
                    && out.lines().all(|line| line.width() <= columns || is_to_paste(line)),
                "{out}"
            );
        }
    }
}

#[test]
fn a_narrow_diff_moves_its_notes_under_the_rows() {
    insta::assert_snapshot!(Outcome::of(Desk::new().command(DIFF).env("COLUMNS", "64")).out);
}

#[test]
fn verbose_opens_components_into_their_milestones() {
    insta::assert_snapshot!(
        Outcome::of(&mut command(
            &testdata("recorded/injected"),
            "diff base.log.gz percona-delayed.log.gz -v --min-delta 10s"
        ))
        .out
    );
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(desk.command(DIFF).stdout(writer));
    assert_eq!(outcome.status, 1);
    assert!(outcome.err.starts_with("FAIL  8 of 20 components are missing"), "{}", outcome.err);
}

#[test]
fn standard_input_is_a_run() {
    let desk = Desk::new();
    let stdin = || Stdio::from(fs::File::open(desk.path("identity.log")).unwrap());
    assert_contains(
        &Outcome::of(desk.command("diff stable.log -").stdin(stdin())).out,
        "+++ stdin",
    );
    assert_eq!(Outcome::of(desk.command("timeline - -o identity.log").stdin(stdin())).status, 2);
}

#[test]
fn one_call_writes_several_files() {
    let desk = Desk::new();
    desk.write("r.xml", "old");
    let outcome = desk.run(&format!("{DIFF} -o r.html --report junit=r.xml --report trace=r.json"));
    assert_eq!((outcome.status, &*outcome.out, &outcome.err[..4]), (1, "", "FAIL"));
    assert_eq!(
        ["r.html", "r.xml", "r.json"].map(|name| desk.read(name)[..5].to_owned()),
        ["<!doc", "<?xml", "{\"tra"]
    );
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 6);
}

#[test]
fn an_input_is_never_overwritten() {
    let desk = Desk::new();
    desk.write("logs/api.log", desk.read("full.log")).write("bootdiff.yaml", "");
    fs::hard_link(desk.path("full.log"), desk.path("link.yaml")).unwrap();
    for call in [
        "full.log -o ./full.log",
        "full.log -o link.yaml",
        "'full.log#1' --report json=full.log",
        "logs -o logs/api.log",
        "full.log -o bootdiff.yaml",
    ] {
        assert_contains(&desk.refusal(&format!("timeline {call}")), "it is an input");
    }
    assert_eq!([0, 1].map(|_| desk.run("timeline logs -o logs/saved.yaml").status), [0, 0]);
}

#[test]
fn trouble_leaves_the_old_files_as_they_were() {
    let desk = Desk::new();
    desk.write("old.yaml", "good");
    desk.refusal("timeline absent.log -o old.yaml");
    assert_contains(
        &desk.refusal("timeline full.log -o old.yaml --report json=absent/r.json"),
        "absent/r.json: cannot be written",
    );
    assert_contains(
        &desk.refusal("timeline full.log -o old.yaml --report json=old.yaml"),
        "two outputs",
    );
    assert_contains(
        &desk.refusal("timeline full.log -o old.yaml --report junit=r.xml"),
        "no junit format",
    );
    if cfg!(target_os = "linux") {
        assert_contains(
            &desk.refusal("timeline full.log -o old.yaml --report json=/dev/full"),
            "No space left",
        );
    }
    assert_eq!(desk.read("old.yaml"), "good");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 4);
}

#[test]
fn help_completions_and_the_man_page_cover_every_command() {
    let desk = Desk::new();
    let (man, bash) = (desk.run("man").out, desk.run("completions bash").out);
    for name in ["timeline", "diff", "matrix", "schema", "completions", "man"] {
        assert_contains(&desk.run(&format!("{name} --help")).out, "Examples");
        assert_contains(&man, &format!(".SH {}", name.to_uppercase()));
        assert_contains(&bash, name);
    }
}
