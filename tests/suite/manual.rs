//! Runs what the README and the docs show.
//!
//! In a `console` block, a line that starts with `$ jmhstat` is run in the project's root, and the
//! lines below it must be in its output, in order; `...` stands for lines left out. In other blocks
//! a command may name the reader's own files, so it may fail for want of those, but for no other reason.

use crate::common::*;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all =
        docs.chain(["README.md", "CHANGELOG.md", "data/README.md"].map(|name| Path::new(ROOT).join(name)));
    all.filter(|path| path.extension().is_some_and(|own| own == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// The code blocks in any of `languages`.
fn blocks(languages: &[&str]) -> Vec<String> {
    let mut blocks = Vec::new();
    for (_, page) in pages() {
        for (event, range) in Parser::new(&page).into_offset_iter() {
            if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(own))) if languages.contains(&&*own))
            {
                blocks.push(
                    page[range]
                        .lines()
                        .filter(|line| !line.starts_with("```"))
                        .collect::<Vec<_>>()
                        .join("\n"),
                );
            }
        }
    }
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn shown_output_is_real() {
    for block in blocks(&["console"]) {
        for session in block.split("$ jmhstat ").skip(1) {
            let (line, shown) = session.split_once('\n').unwrap();
            let ran = jmhstat(line);
            let mut lines = ran.out.lines().chain(ran.err.lines());
            for want in shown.lines().filter(|want| !["", "..."].contains(want)) {
                assert!(
                    lines.any(|got| got == want),
                    "jmhstat {line}\nhas no\n{want}\nin\n{}{}",
                    ran.out,
                    ran.err
                );
            }
        }
    }
}

#[test]
fn every_command_is_one_that_jmhstat_accepts() {
    let command = regex::Regex::new(
        r"(?m)(?:^|[ '/])jmhstat ((?:gate|compare|show|profile|run|bisect|history|record|man|completions) [^#<>|\n]*)",
    )
    .unwrap();
    let helps = ["", "gate", "compare", "show", "profile", "run", "history"]
        .map(|name| jmhstat(&format!("{name} --help")).out);
    let texts = blocks(&["sh", "yaml", "groovy"])
        .into_iter()
        .chain(helps.map(|help| help.split_once("Example").unwrap().1.to_owned()));
    let mut count = 0;
    for text in texts {
        for found in command.captures_iter(&text).filter(|found| shlex::split(&found[1]).is_some()) {
            // In the help, two spaces part an example from its description.
            let ran = Dir::new()
                .run(&found[1].split("  ").next().unwrap().replace("$CI_NODE_INDEX/$CI_NODE_TOTAL", "1/4"));
            // The directory is empty, so a valid command can fail only for want of the reader's own files.
            let lacks_input = ["No such file", "stdin: is empty", "git repository"]
                .iter()
                .any(|cause| ran.err.contains(cause));
            assert!(ran.code == 0 || (ran.code == 2 && lacks_input), "{}: {}", &found[1], ran.err);
            count += 1;
        }
    }
    assert!(count > 25);
}

#[test]
fn every_config_is_valid() {
    for block in blocks(&["toml"]).into_iter().filter(|block| !block.contains("[dependencies]")) {
        assert_ne!(jmhstat::Options::from_toml(&block).unwrap(), jmhstat::Options::default());
    }
}

/// The anchors that GitHub gives to the headings of `page`.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter_map(|line| line.strip_prefix('#'));
    let words = headings.map(|heading| heading.trim_start_matches(['#', ' ']).to_lowercase());
    words
        .map(|words| words.replace(' ', "-").replace(|c: char| c != '-' && !c.is_alphanumeric(), ""))
        .collect()
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        for event in Parser::new(&page) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            if dest_url.starts_with("http") {
                continue;
            }
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{path:?}: {dest_url}");
            if !anchor.is_empty() {
                let anchors = anchors(&std::fs::read_to_string(target).unwrap());
                assert!(anchors.iter().any(|own| own == anchor), "{path:?}: {dest_url}");
            }
        }
    }
}

#[test]
fn the_help_leads_with_a_pull_request() {
    for flag in ["-h", "--help"] {
        let help = jmhstat(flag).out;
        let opening = help.split_once("Usage:").unwrap().0.replace('\n', " ");
        assert!(opening.contains("run --git") && opening.contains("bisect"), "{help}");
    }
}

/// `cargo install --git URL` searches all but hidden folders and `target`, and must find one package.
#[test]
fn installing_from_git_needs_no_package_name() {
    let (mut pending, mut manifests) = (vec![PathBuf::from(ROOT)], Vec::new());
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            match &*entry.file_name().to_string_lossy() {
                "Cargo.toml" => manifests.push(entry.path()),
                name if name == "target" || name.starts_with('.') => {}
                _ if entry.file_type().unwrap().is_dir() => pending.push(entry.path()),
                _ => {}
            }
        }
    }
    assert_eq!(manifests, [Path::new(ROOT).join("Cargo.toml")]);
}
