//! Holds the selection against JaCoCo, on random changes to a real library.

use crate::common::*;
use crate::java::*;
use crate::measuring::machine;
use std::collections::{BTreeMap, BTreeSet};

const LIBRARY: &str = "commons-codec:commons-codec:1.17.1";
const TRIALS: usize = 12;

const BENCHMARKS: [(&str, &str); 8] = [
    ("base64", "binary.Base64.decodeBase64(org.apache.commons.codec.binary.Base64.encodeBase64(bytes))"),
    ("base32", "binary.Base32.builder().get().encode(bytes)"),
    ("hex", "digest.DigestUtils.sha256Hex(bytes)"),
    ("murmur", "digest.MurmurHash3.hash128x64(bytes)"),
    ("blake", "digest.Blake3.hash(bytes)"),
    ("soundex", "language.Soundex.US_ENGLISH.encode(word())"),
    ("quoted", "net.QuotedPrintableCodec.encodeQuotedPrintable(null, bytes)"),
    ("crypt", "digest.Md5Crypt.apr1Crypt(word(), \"salt\")"),
];

/// The second word comes later than a short probe ends.
const DATA: &str = r#"byte[] bytes = "The quick brown fox = 1\n".repeat(99).getBytes();
    long start = System.nanoTime();
    String word() { return System.nanoTime() - start < 300_000_000L ? "" : "Ashcraft"; }"#;

/// Each method of the library, such as `a/B.c(I)V`, and whether JaCoCo saw the benchmark run it.
fn coverage(
    dir: &Dir,
    benchmark: &str,
    library: &str,
    [agent, reporter]: &[String; 2],
) -> BTreeMap<String, bool> {
    let jvm =
        format!("java '-javaagent:{agent}=destfile={benchmark}.exec,includes=org.apache.commons.codec.*'");
    tool(
        dir,
        &format!("{jvm} -cp 'speed:{library}:{}' org.openjdk.jmh.Main -f 0 -foe true {benchmark}", *JMH),
    );
    let report = format!("report {benchmark}.exec --classfiles '{library}' --xml report.xml");
    tool(dir, &format!("java -cp '{reporter}' org.jacoco.cli.internal.Main {report}"));
    let (xml, options) =
        (dir.read("report.xml"), roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() });
    let report = roxmltree::Document::parse_with_options(&xml, options).unwrap();
    let methods = report.descendants().filter(|node| node.has_tag_name("method")).map(|method| {
        let class = method.parent().unwrap().attribute("name").unwrap();
        let name =
            format!("{class}.{}{}", method.attribute("name").unwrap(), method.attribute("desc").unwrap());
        (
            name,
            method.children().any(|counter| counter.attribute("covered").is_some_and(|count| count != "0")),
        )
    });
    methods.collect()
}

#[test]
#[ignore = "needs Java"]
fn no_benchmark_that_runs_a_mutated_method_is_left_out() {
    let [library, asm] = [LIBRARY, "org.ow2.asm:asm-tree:9.8"].map(|artifact| from_maven(&[artifact]));
    let jacoco = ["agent:0.8.13:runtime", "cli:0.8.13"]
        .map(|name| from_maven(&[&format!("org.jacoco:org.jacoco.{name}")]));
    let calls = BENCHMARKS.map(|(name, call)| (name, format!("org.apache.commons.codec.{call}")));
    let (dir, _alone) = (Dir::new(), machine());
    compile(
        &dir,
        "speed",
        "Speed",
        &benchmarks(&calls.each_ref().map(|(name, call)| (*name, &**call)), DATA),
        &library,
    );
    tool(
        &dir,
        &format!("javac -Xlint:all,-path -Werror -cp '{asm}' -d mutate '{ROOT}/tests/fixtures/Mutate.java'"),
    );
    let covered = BENCHMARKS.map(|(name, _)| (name, coverage(&dir, name, &library, &jacoco)));

    let all: Vec<&String> = covered[0].1.keys().collect();
    let run: Vec<&String> =
        all.iter().copied().filter(|&name| covered.iter().any(|(_, runs)| runs[name])).collect();
    let (mut random, mut needed, mut needless) = (fastrand::Rng::with_seed(24), 0, 0);
    for _ in 0..TRIALS {
        let mutated =
            BTreeSet::from([&run, &run, &all, &all].map(|methods| *random.choice(methods).unwrap()));
        std::fs::copy(&library, dir.path("mutant.jar")).unwrap();
        let arguments: String = mutated.iter().map(|method| format!(" '{method}'")).collect();
        tool(&dir, &format!("java -cp 'mutate:{asm}' Mutate mutant.jar{arguments}"));
        let reasons = selection(&dir, &format!("speed:{library}"), "speed:mutant.jar");
        for (benchmark, runs) in &covered {
            let (is_needed, is_selected) =
                (mutated.iter().any(|&method| runs[method]), !reasons[benchmark].is_null());
            assert!(is_selected || !is_needed, "{benchmark} runs one of {mutated:?}");
            needed += usize::from(is_needed);
            needless += usize::from(is_selected && !is_needed);
        }
    }
    println!(
        "of {} cases, {needed} ran a mutated method, and {needless} more were selected",
        TRIALS * covered.len()
    );
    assert!(needed >= TRIALS && needless <= TRIALS / 4, "{needed} were needed, and {needless} were not");
}
