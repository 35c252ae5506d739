//! Runs bootdiff beside ripgrep on the same input, and prints the table in `docs/performance.md`.
//!
//! `cargo bench`, or `cargo bench -- 100` for inputs of 100 MB. Needs `rg`, `jq` and GNU `time`.
//! The variable `BOOTDIFF` names another build to measure.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

const BOOTDIFF: &str = env!("CARGO_BIN_EXE_bootdiff");
const WORDS: [&str; 4] =
    ["allocated clusterIPs", "Adding GroupVersion", "quota admission", "Failed calling webhook"];
const ROUNDS: usize = 5;

fn main() -> io::Result<()> {
    let megabytes = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(500);
    let scratch = tempfile::tempdir()?;
    let log = scratch.path().join("long.log");
    let (plain, audit) = (recorded("injected/base.log.gz")?, recorded("audit/base.jsonl.gz")?);
    let each_line =
        |wrap: fn(&str) -> String| plain.lines().map(|line| wrap(line) + "\n").collect::<String>();
    let docker = |line: &str| {
        json!({"log": format!("{line}\n"), "stream": "stderr", "time": "2026-12-25T09:09:00.123456789Z"}).to_string()
    };

    let journald = |line: &str| {
        json!({"__REALTIME_TIMESTAMP": "1798189740123456", "_HOSTNAME": "node-1", "SYSLOG_IDENTIFIER": "k3s", "MESSAGE": line}).to_string()
    };

    println!("| Input | bootdiff | ripgrep | Ratio | Memory |\n|---|--:|--:|--:|--:|");
    let forms = [
        ("klog", plain.clone(), false),
        ("klog from a pipe", plain.clone(), true),
        ("klog without newlines", plain.replace('\n', " "), false),
        ("klog at `-v=4`", recorded("formats/verbose.log.gz")?, false),
        ("CRI", each_line(|line| format!("2026-12-25T09:09:00.123456789Z stderr F {line}")), false),
        ("Docker json-file", each_line(docker), false),
        ("syslog", each_line(|line| format!("Dec 25 09:09:00 node-1 k3s[812]: {line}")), false),
        ("journald JSON", each_line(journald), false),
        ("the server's JSON", recorded("formats/json.log.gz")?, false),
        ("audit", audit, false),
    ];
    for (name, text, is_piped) in forms {
        lengthen(&text, megabytes, &log)?;
        let (input, pipe) = if is_piped { (Path::new("-"), Some(&*log)) } else { (&*log, None) };
        let ours = bootdiff("timeline", &[input]);
        side_by_side(&format!("{megabytes} MB, {name}"), &ours, &ripgrep(&[input]), pipe)?;
    }
    let (stable, identity) = (testdata("openstack/stable.log"), testdata("openstack/identity.log"));
    side_by_side(
        "`diff` of two ordinary logs",
        &bootdiff("diff", &[&stable, &identity]),
        &ripgrep(&[&stable, &identity]),
        None,
    )?;

    lengthen_dump(&recorded("stack/serial/base/objects.json.gz")?, 100, &log)?;
    let jq = call(["jq", ".items | length"], &[&log]);
    side_by_side("100 MB, JSON dump, beside jq", &bootdiff("timeline", &[&log]), &jq, None)?;

    println!("\n| Input | Time | With ten times as many | Ratio | Memory |\n|---|--:|--:|--:|--:|");
    let full = testdata("openstack/full.log");
    growth("`matrix` of 100 runs", |scale| Ok(bootdiff("matrix", &vec![&*full; 100 * scale])))?;
    growth("`matrix` of a history of 50 runs, with 35 components each", |scale| {
        let (history, saved) =
            (scratch.path().join(format!("history-{scale}")), scratch.path().join("saved.yaml"));
        run(
            &bootdiff("timeline", &[&tenants(scratch.path(), 35, 1)?, Path::new("-o"), &saved]),
            None,
        )?;
        fs::create_dir(&history)?;
        for number in 1..=50 * scale {
            fs::copy(&saved, history.join(format!("run-{number:06}.bootdiff.yaml")))?;
        }
        Ok(bootdiff("matrix", &[&history]))
    })?;
    growth("`diff` of 2,000 shuffled components", |scale| {
        let (ordered, shuffled) =
            (tenants(scratch.path(), 2000 * scale, 1)?, tenants(scratch.path(), 2000 * scale, 7)?);
        Ok(bootdiff("diff", &[&ordered, &shuffled]))
    })?;
    growth("`diff` of 2,000 overlapping Terraform resources", |scale| {
        let applied = resources(scratch.path(), 2000 * scale)?;
        Ok(bootdiff("diff", &[&applied, &applied]))
    })
}

fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name)
}

fn recorded(name: &str) -> io::Result<String> {
    let mut text = String::new();
    flate2::read::GzDecoder::new(File::open(testdata("recorded").join(name))?)
        .read_to_string(&mut text)?;
    Ok(text)
}

/// One bootstrap, and then its records again and again without those that begin a cluster.
fn lengthen(text: &str, megabytes: usize, path: &Path) -> io::Result<()> {
    let chatter = text
        .replace("system-node-critical", "system-node-whatever")
        .replace("external host", "internal host");
    let chatter = chatter.replace("Version: v", "Release: v");
    let mut out = BufWriter::new(File::create(path)?);
    out.write_all(text.as_bytes())?;
    (0..megabytes * 1_000_000 / chatter.len())
        .try_for_each(|_| out.write_all(chatter.as_bytes()))?;
    out.into_inner()?.sync_all()
}

/// The same objects again and again, each time in namespaces of their own.
fn lengthen_dump(text: &str, megabytes: usize, path: &Path) -> io::Result<()> {
    let mut dump: Value = serde_json::from_str(text)?;
    let items = dump["items"].as_array().expect("the recording is a list").clone();
    let copies = megabytes * 1_000_000 / serde_json::to_vec_pretty(&dump)?.len();
    let copy = |number: usize| {
        items.iter().cloned().map(move |mut item| {
            item["metadata"]["namespace"] = format!("team{number}").into();
            item
        })
    };
    dump["items"] = (0..copies).flat_map(copy).collect();
    fs::write(path, serde_json::to_vec_pretty(&dump)?)
}

/// An apply in which each resource is at work beside a hundred others.
fn resources(directory: &Path, count: usize) -> io::Result<PathBuf> {
    let begun = |index| format!("aws_instance.node[{index}]: Creating...\n");
    let done = |index| {
        format!("aws_instance.node[{index}]: Creation complete after {}s [id=i]\n", 20 + index % 7)
    };
    let lines = (0..count + 100).flat_map(|index: usize| {
        [index.checked_sub(100).map(done), (index < count).then(|| begun(index))]
    });
    let path = directory.join(format!("resources-{count}.log"));
    fs::write(&path, lines.flatten().collect::<String>())?;
    Ok(path)
}

fn tenants(directory: &Path, count: usize, stride: usize) -> io::Result<PathBuf> {
    let line = |second: usize| {
        let (hour, minute, team) = (second / 3600, second / 60 % 60, second * stride % count);
        let name =
            if second == 0 { "default/kubernetes".into() } else { format!("team{team}/web") };
        format!(
            "I0302 {hour:02}:{minute:02}:{:02}.000000 1 alloc.go:1] \"allocated clusterIPs\" service=\"{name}\"\n",
            second % 60
        )
    };
    let path = directory.join(format!("tenants-{count}-{stride}.log"));
    fs::write(&path, (0..count).map(line).collect::<String>())?;
    Ok(path)
}

type Call = Vec<PathBuf>;

fn call(words: impl IntoIterator<Item = &'static str>, inputs: &[&Path]) -> Call {
    words.into_iter().map(PathBuf::from).chain(inputs.iter().map(PathBuf::from)).collect()
}

fn bootdiff(command: &'static str, inputs: &[&Path]) -> Call {
    let program = std::env::var_os("BOOTDIFF").unwrap_or(BOOTDIFF.into());
    [vec![program.into()], call([command], inputs)].concat()
}

fn ripgrep(inputs: &[&Path]) -> Call {
    call(
        ["rg", "--no-mmap", "-c", "-F"]
            .into_iter()
            .chain(WORDS.into_iter().flat_map(|word| ["-e", word])),
        inputs,
    )
}

/// Returns the seconds that it took, and its standard error.
fn run(call: &[PathBuf], pipe: Option<&Path>) -> io::Result<(f64, String)> {
    let began = Instant::now();
    let mut cat = pipe
        .map(|file| Command::new("cat").arg(file).stdout(Stdio::piped()).spawn())
        .transpose()?;
    let stdin = cat.as_mut().and_then(|cat| cat.stdout.take()).map_or(Stdio::null(), Stdio::from);
    let output = Command::new(&call[0]).args(&call[1..]).stdin(stdin).output()?;
    cat.map(|mut cat| cat.wait()).transpose()?;
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{:?} failed: {errors}", call[0]);
    Ok((began.elapsed().as_secs_f64(), errors))
}

fn medians(calls: [&Call; 2], pipe: Option<&Path>) -> io::Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (call, times) in calls.iter().zip(&mut times) {
            times.push(run(call, pipe)?.0);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    }))
}

fn print_row(
    name: &str,
    [left, right]: [f64; 2],
    ratio: f64,
    measured: &Call,
    pipe: Option<&Path>,
) -> io::Result<()> {
    let (_, report) = run(&[call(["time", "-f", "%M"], &[]), measured.clone()].concat(), pipe)?;
    let kib: f64 = report
        .lines()
        .last()
        .and_then(|line| line.parse().ok())
        .expect("GNU time ends with the memory");
    println!(
        "| {name} | {:.0} ms | {:.0} ms | {ratio:.1} | {:.0} MiB |",
        left * 1e3,
        right * 1e3,
        kib / 1024.0
    );
    Ok(())
}

fn side_by_side(name: &str, ours: &Call, theirs: &Call, pipe: Option<&Path>) -> io::Result<()> {
    let times = medians([ours, theirs], pipe)?;
    print_row(name, times, times[0] / times[1], ours, pipe)
}

fn growth(name: &str, at_scale: impl Fn(usize) -> io::Result<Call>) -> io::Result<()> {
    let (small, large) = (at_scale(1)?, at_scale(10)?);
    let times = medians([&small, &large], None)?;
    print_row(name, times, times[1] / times[0], &large, None)
}
