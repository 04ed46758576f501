//! Compiles small libraries and their benchmarks, for the tests that need Java.

use crate::common::*;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// JMH, with its annotation processor.
pub static JMH: LazyLock<String> =
    LazyLock::new(|| from_maven(&["org.openjdk.jmh:jmh-generator-annprocess:1.37"]));

/// The class path of these artifacts and of all that they need. Each is `group:artifact:version[:classifier]`.
pub fn from_maven(artifacts: &[&str]) -> String {
    let dependencies = artifacts.iter().map(|artifact| {
        let parts = ["groupId", "artifactId", "version", "classifier"].into_iter().zip(artifact.split(':'));
        let parts: String = parts.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
        format!("<dependency>{parts}</dependency>")
    });
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
        <dependencies>{}</dependencies></project>",
        dependencies.collect::<String>()
    );
    let dir = Dir::new().with("pom.xml", pom);
    tool(&dir, "mvn -q -B dependency:build-classpath -Dmdep.outputFile=list");
    dir.read("list")
}

#[track_caller]
pub fn tool(dir: &Dir, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let output = Command::new(&words[0]).args(&words[1..]).current_dir(dir.path("")).output().unwrap();
    Ran::from(output).ends(0, &[]).out
}

/// The two versions of a text in which each difference is written `«old|new»`.
pub fn versions(text: &str) -> [(&'static str, String); 2] {
    let difference = regex::Regex::new("«([^|»]*)\\|([^»]*)»").unwrap();
    [("old", "$1"), ("new", "$2")].map(|(side, part)| (side, difference.replace_all(text, part).into_owned()))
}

pub fn write(dir: &Dir, name: impl AsRef<Path>, text: &str) -> PathBuf {
    let file = dir.path("").join(name);
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// A class `lab.Speed` with a benchmark for each name and expression, and with `more` members.
pub fn benchmarks(methods: &[(&str, &str)], more: &str) -> String {
    let methods = methods.iter().map(|(name, body)| {
        format!("@Benchmark public Object {name}() throws Exception {{ return {body}; }}\n")
    });
    format!(
        "package lab;\nimport org.openjdk.jmh.annotations.*;
        @State(Scope.Thread) @Warmup(iterations = 0) @Measurement(iterations = 1, time = 1)
        public class Speed {{\n{}{more}\n}}",
        methods.collect::<String>()
    )
}

/// Compiles a source with JMH's processor into the directory `side`, whose classes it may use.
pub fn compile(dir: &Dir, side: &str, name: &str, source: &str, libraries: &str) {
    let file = write(dir, format!("{side}-sources/{name}.java"), source);
    let processor = "-processor org.openjdk.jmh.generators.BenchmarkProcessor -s generated";
    write(dir, "generated/.keep", "");
    tool(dir, &format!("javac -cp '{side}:{libraries}:{}' {processor} -d {side} '{}'", *JMH, file.display()));
}

/// For each benchmark's method, why a run would measure it, or `null` where it would not.
pub fn selection(dir: &Dir, old: &str, new: &str) -> Value {
    let line = format!("run 'old={old}:{jmh}' 'new={new}:{jmh}' --dry-run --format json", jmh = *JMH);
    let plan = dir.run(&line).ends(0, &[]).json();
    let cases = ["selected", "unaffected"].into_iter().flat_map(|kind| plan[kind].as_array().unwrap());
    let method = |case: &Value| case["benchmark"].as_str().unwrap().rsplit('.').next().unwrap().to_owned();
    cases
        .map(|case| {
            (method(case), case[if case["reached"].is_null() { "reason" } else { "reached" }].clone())
        })
        .collect()
}
