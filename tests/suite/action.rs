//! The script of the GitHub Action, in the environment that a runner gives it.

use crate::common::*;
use std::process::Command;

fn step(dir: &Dir, inputs: &str, options: &str) -> Ran {
    let mut bash = Command::new("bash");
    bash.arg(format!("{ROOT}/action/gate.sh")).current_dir(dir.path("")).env("RUNNER_TEMP", dir.path(""));
    bash.envs([("JMHSTAT", BINARY), ("JMHSTAT_INPUTS", inputs), ("JMHSTAT_OPTIONS", options)]);
    bash.envs([("GITHUB_STEP_SUMMARY", "summary"), ("GITHUB_OUTPUT", "outputs")]).output().unwrap().into()
}

#[test]
fn a_regression_fails_the_job_with_annotations_and_a_summary() {
    let dir = Dir::new().with("my results.txt", data("nmt-table.txt"));
    let ran = step(&dir, "  my results.txt\r\n\n", "").ends(1, &["+115.3%"]);
    assert_eq!(ran.out.lines().filter(|line| line.starts_with("::error")).count(), 4);
    assert!(dir.read("summary").starts_with("### ❌ FAILED: 3 of 12"));
    let outputs = dir.read("outputs");
    assert!(
        dir.read(&format!("{}/junit.xml", outputs.strip_prefix("exit-code=1\nreports=").unwrap().trim()))
            .contains("<failure")
    );
    step(&dir, "my results.txt", "--budget 'detail=200 %'\n--budget 100%").ends(0, &["::notice"]);
}

#[test]
fn inputs_reach_the_shell_as_data() {
    let dir = Dir::new().with("in", data("nmt-table.txt"));
    step(&dir, "$(touch hit); `touch hit`", "").ends(2, &["::error title=jmhstat::error: $(touch hit)"]);
    step(&dir, "in", "--include '$(touch hit)' ; touch hit").ends(2, &["::error"]);
    step(&dir, "--help", "").ends(2, &["--help:"]);
    assert!(!dir.path("hit").exists() && dir.read("summary").contains("no verdict"));
}
