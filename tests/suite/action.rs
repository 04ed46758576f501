//! The scripts of the GitHub Action, in the environment that a runner gives them.

use crate::common::*;
use sha2::{Digest, Sha256};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

fn script(dir: &Dir, name: &str, variables: &[(&str, &str)]) -> Ran {
    let mut bash = Command::new("bash");
    bash.arg(format!("{ROOT}/action/{name}")).current_dir(dir.path("")).env("RUNNER_TEMP", dir.path(""));
    bash.envs([("JMHSTAT", BINARY), ("GITHUB_STEP_SUMMARY", "summary"), ("GITHUB_OUTPUT", "outputs")]);
    // A test can put stand-ins for other programs into `bin`.
    bash.env("PATH", format!("{}:{}", dir.path("bin").display(), std::env::var("PATH").unwrap()));
    bash.envs(variables.iter().copied()).output().unwrap().into()
}

fn gate(dir: &Dir, inputs: &str, options: &str) -> Ran {
    script(dir, "gate.sh", &[("JMHSTAT_INPUTS", inputs), ("JMHSTAT_OPTIONS", options)])
}

/// A file of the last step's reports.
fn report(dir: &Dir, name: &str) -> String {
    dir.read(&format!("{}/{name}", dir.read("outputs").rsplit_once("reports=").unwrap().1.trim()))
}

fn with_program(dir: Dir, path: &str, commands: &str) -> Dir {
    let dir = dir.with(path, format!("#!/bin/sh\n{commands}\n"));
    std::fs::set_permissions(dir.path(path), PermissionsExt::from_mode(0o755)).unwrap();
    dir
}

#[test]
fn a_regression_fails_the_job_with_annotations_and_a_summary() {
    let dir = Dir::new().with("my results.txt", data("nmt-table.txt"));
    let ran = gate(&dir, "  my results.txt\r\n\n", "").ends(1, &["+115.3%"]);
    assert_eq!(ran.out.lines().filter(|line| line.starts_with("::error")).count(), 4);
    assert!(dir.read("summary").starts_with("### ❌ FAILED: 3 of "));
    assert!(
        dir.read("outputs").starts_with("exit-code=1\n") && report(&dir, "junit.xml").contains("<failure")
    );
    gate(&dir, "my results.txt", "--budget 'detail=200 %'\r\n--budget 100%")
        .ends(0, &["title=jmhstat::PASSED"]);
}

#[test]
fn inputs_reach_the_shell_as_data() {
    let dir = Dir::new().with("in", data("nmt-table.txt"));
    gate(&dir, "$(touch hit); `touch hit`", "").ends(2, &["::error title=jmhstat::error: $(touch hit)"]);
    gate(&dir, "in", "--include '$(touch hit)' ; touch hit").ends(2, &["::error"]);
    gate(&dir, "--help", "").ends(2, &["--help:"]);
    assert!(!dir.path("hit").exists() && dir.read("summary").contains("no verdict"));
}

#[test]
fn a_mistake_in_the_inputs_is_no_verdict_and_not_a_failed_gate() {
    let dir = Dir::new().with("in", data("nmt-table.txt"));
    gate(&dir, "in", "--budget 'detail=200%").ends(2, &["`options` has a quote that is not closed"]);
    assert!(
        dir.read("outputs").starts_with("exit-code=2\n") && report(&dir, "report.md").contains("no verdict")
    );
    gate(&dir, "", "").ends(2, &["either `base`"]);
    script(&dir, "gate.sh", &[("JMHSTAT_BASE", "main"), ("JMHSTAT_INPUTS", "in")])
        .ends(2, &["either `base`"]);
}

#[test]
fn a_base_is_measured_and_a_build_log_is_shown_as_text() {
    let stand_in = r"printf '%s\n' $# $1 $2 >arguments; shift 14; printf '%s\n' $# $* >>arguments
        printf 'building\nerror: no jar\n  ::warning::from the log\n' >&2; exit 2";
    let dir = with_program(Dir::new(), "bin/jmhstat", stand_in);
    let variables = [
        ("JMHSTAT", "jmhstat"),
        ("JMHSTAT_BASE", "origin/main\n"),
        ("JMHSTAT_OPTIONS", "--build 'make jar'"),
        ("JMHSTAT_JMH_ARGS", "-prof gc"),
    ];
    let ran = script(&dir, "gate.sh", &variables).ends(2, &["::error title=jmhstat::error: no jar"]);
    let arguments = dir.read("arguments").replace('\n', " ");
    assert_eq!(arguments, "19 run --git=origin/main 5 --build make jar -- -prof gc ");

    let lines: Vec<&str> = ran.out.lines().collect();
    let token = lines[0].strip_prefix("::stop-commands::").unwrap();
    assert_eq!(lines[3..5], ["  ::warning::from the log".to_owned(), format!("::{token}::")]);
    assert!(dir.read("summary").ends_with("\n    error: no jar\n      ::warning::from the log\n"));
}

#[test]
fn backslashes_and_a_shard_reach_the_command() {
    let dir = with_program(Dir::new(), "bin/jmhstat", r#"printf '%s\n' "$@" >arguments"#);
    let variables = [
        ("JMHSTAT", "jmhstat"),
        ("JMHSTAT_BASE", "main"),
        ("JMHSTAT_SHARD", "2/8\n"),
        ("JMHSTAT_JMH_ARGS", r#"-e Slow\d+ 'a\.b c' x\ y \"z\\d end\"#),
    ];
    script(&dir, "gate.sh", &variables).ends(2, &["wrote no report"]);
    let (arguments, outputs) = (dir.read("arguments"), dir.read("outputs"));
    let arguments: Vec<&str> = arguments.lines().collect();
    assert!(
        arguments.ends_with(&["--", "-e", r"Slow\d+", r"a\.b c", "x y", r#""z\\d"#, r"end\"]),
        "{arguments:?}"
    );
    assert_eq!(
        arguments[2..4],
        ["--shard=2/8", &outputs.lines().next().unwrap().replace("folder=", "--out=")]
    );
    script(&dir, "gate.sh", &[("JMHSTAT_INPUTS", "in"), ("JMHSTAT_SHARD", "1/2")])
        .ends(2, &["either `base`"]);
}

const RELEASE: &str = "owner/jmhstat/releases/download/v1.2.3";
const PACKAGE: &str = "jmhstat-v1.2.3-linux-x86_64";

/// A directory that holds a release as the release workflow makes it, and a stand-in for Cargo.
fn released() -> Dir {
    let dir = with_program(Dir::new(), &format!("{PACKAGE}/bin/jmhstat"), "echo the released binary");
    let dir = with_program(dir, "bin/cargo", "echo cargo $1").with(&format!("{RELEASE}/SHA256SUMS"), "");
    let archive = dir.path(&format!("{RELEASE}/{PACKAGE}.tar.gz"));
    let mut tar = Command::new("tar");
    assert!(tar.arg("-czf").arg(&archive).arg(PACKAGE).current_dir(dir.path("")).status().unwrap().success());
    let checksum: String =
        Sha256::digest(std::fs::read(archive).unwrap()).iter().map(|byte| format!("{byte:02x}")).collect();
    dir.with(&format!("{RELEASE}/SHA256SUMS"), format!("00  another.tar.gz\n{checksum}  {PACKAGE}.tar.gz\n"))
}

fn install(dir: &Dir, version: &str, architecture: &str) -> Ran {
    let server = format!("file://{}", dir.path("").display());
    let action =
        [("JMHSTAT_REPOSITORY", "owner/jmhstat"), ("JMHSTAT_REF", version), ("GITHUB_ACTION_PATH", ROOT)];
    let runner = [("GITHUB_SERVER_URL", &*server), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", architecture)];
    script(dir, "install.sh", &[action, runner].concat())
}

#[test]
fn a_release_is_downloaded_and_anything_else_is_built() {
    let dir = released();
    for (version, architecture) in
        [("main", "X64"), ("v1.2.4", "X64"), ("v1.2.3", "ARM64"), ("v1.2.3", "X86")]
    {
        install(&dir, version, architecture).ends(0, &["cargo install"]);
    }
    assert_eq!(install(&dir, "v1.2.3", "X64").ends(0, &[]).out, "the released binary\n");
    assert!(dir.path("jmhstat/bin/jmhstat").exists());
}

#[test]
fn a_download_with_the_wrong_checksum_is_not_unpacked() {
    for (file, content) in [(format!("{PACKAGE}.tar.gz"), "changed"), ("SHA256SUMS".to_owned(), "")] {
        let dir = released().with(&format!("{RELEASE}/{file}"), content);
        install(&dir, "v1.2.3", "X64").ends(2, &["checksum"]);
        assert!(!dir.path("jmhstat").exists());
    }
}
