//! `run --git` and `bisect`, on repositories that the tests make.
//!
//! Most tests use a stand-in for the build, which records what it was given and hands over a jar
//! that cannot run. The ignored one needs Java and Maven.

use crate::common::*;
use crate::repository::{BUILD, Project};
use crate::stand_in::{Bench, jar};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[test]
fn the_working_tree_and_the_merge_base_are_built_and_the_repository_is_untouched() {
    let project = Project::with_stand_in();
    project.git("checkout --quiet main");
    project.commit("a.txt", "later-on-main");
    project.git("checkout --quiet topic");
    project.write("deleted.txt", "deleted\n");
    project.commit(".gitignore", "ignored.txt");
    project.commit("b.txt", "committed");
    project.shell("echo staged >c.txt; git add c.txt; rm deleted.txt; echo edited >a.txt; touch b.txt");
    project.shell("echo untracked >e.txt; echo ignored >ignored.txt");
    project.shell("touch pom.xml; mkdir target; echo left-by-a-build >target/old.txt");
    let (status, before) = (project.git("--no-optional-locks status --short"), project.snapshot());

    project.run("run --git main");
    assert_eq!(project.builds(), ["edited committed staged untracked", "base"]);
    assert!(project.snapshot() == before && !project.has_leftovers());
    assert_eq!(project.git("status --short"), status);

    project.run("run --git main..topic");
    assert_eq!(project.builds(), ["base committed deleted", "later-on-main"]);
}

#[test]
fn a_side_is_built_again_only_if_it_or_the_command_changed() {
    let project = Project::with_stand_in();
    project.write("a.txt", "edited\n");
    project.run("run --git main --report report.md");
    assert_eq!(project.builds(), ["edited", "base"]);

    project.write("report.md", "as a finished run leaves it");
    project.run("run --git main --report report.md");
    assert!(project.builds().is_empty());

    project.write("a.txt", "again\n");
    project.run("run --git main");
    assert_eq!(project.builds(), ["again"]);

    project.run("run --git main --build 'sh -e build.sh'");
    assert_eq!(project.builds(), ["again", "base"]);
}

#[test]
fn a_cached_build_is_not_used_once_its_environment_or_its_class_path_has_changed() {
    let project = Project::with_stand_in();
    project.commit("build.sh", &format!("{BUILD}\necho \"out/benchmarks.jar:$OUTSIDE/library.jar\" >list"));
    project.commit("a.txt", "next");
    project.write_jar("library.jar", 2020, "slow");
    let builds = |variable: (&str, &str)| {
        project.command("run --git HEAD~1 --class-path list").envs([variable]).output().unwrap();
        project.builds().len()
    };
    assert_eq!([("MODE", "a"), ("MODE", "a"), ("MODE", "b"), ("MODE", "a")].map(builds), [2, 0, 2, 0]);
    assert_eq!([("OLDPWD", "/here"), ("OLDPWD", "/there")].map(builds), [2, 0]);
    project.write_jar("library.jar", 2020, "fast");
    assert_eq!(builds(("MODE", "a")), 2);
}

#[test]
fn both_sides_are_checked_out_alike_whatever_the_working_tree_has() {
    let project = Project::with_stand_in();
    // The filter stands in for Git LFS, of which the working tree has only the pointer.
    project.write("far/z.txt", "sparse\n");
    project.write(".gitattributes", "b.txt filter=large\n");
    project.commit("b.txt", "pointer");
    project.shell("git config filter.large.smudge 'sed s/pointer/data/'; git config filter.large.clean 'sed s/data/pointer/'");
    project.git("sparse-checkout set near");
    project.write("a.txt", "edited\n");
    project.run("run --git HEAD");
    assert_eq!(project.builds(), ["edited data sparse", "base data sparse"]);

    project.write("b.txt", "version https://git-lfs.github.com/spec/v1\n");
    project.run("run --git HEAD").ends(2, &["b.txt", "git lfs pull"]);
}

#[test]
fn a_clone_without_trees_is_built_and_its_copy_has_the_remote_branches() {
    let project = Project::with_stand_in();
    project.git("checkout --quiet main");
    project.commit("build.sh", &format!("git rev-parse --verify origin/main\n{BUILD}"));
    project.shell("git checkout --quiet -B topic; git config uploadpack.allowFilter true");
    project.commit("a.txt", "next");
    project.shell("cd ..; mv repo origin; git clone --quiet --filter=tree:0 \"file://$PWD/origin\" repo");
    project.run("run --git main");
    assert_eq!(project.builds(), ["next", "base"]);
}

#[test]
fn a_build_sees_its_commit_its_tags_and_its_submodules() {
    let project = Project::with_stand_in();
    project
        .shell("git init --quiet ../library; cd ../library; echo one >z.txt; git add .; git commit -qm one");
    project.git("-c protocol.file.allow=always submodule --quiet add ../library library");
    project.commit("build.sh", &format!("git describe --tags --abbrev=0 >tag.txt\n{BUILD}"));
    project.git("tag v1");
    project.shell("cd library; echo two >z.txt; git commit -qam two");
    project.commit("a.txt", "next");
    project.shell("git tag v2; echo three >library/z.txt");

    project.run("run --git v1");
    project.run("run --git v1..v2");
    assert_eq!(project.builds(), ["next three v2", "base one v1", "next two v2"]);
}

#[test]
fn a_failed_build_shows_the_end_of_its_log() {
    let project = Project::with_stand_in();
    project.commit("build.sh", "seq 1000 1100; echo \"$PWD/Oven.java: no such symbol\" >&2; exit 3");
    let ran = project.run("run --git main").ends(2, &["could not be built", "`sh build.sh` failed"]);
    assert!(ran.err.ends_with("\n  1100\n  ./Oven.java: no such symbol\n") && !ran.err.contains("1000\n"));
    assert!(!project.has_leftovers());
}

#[test]
fn a_request_that_cannot_be_met_says_why() {
    let project = Project::with_stand_in();
    project.commit("a.txt", "next");
    project.run("run --git mian").ends(2, &["no branch, tag or commit named \"mian\""]);
    project.run("run --git main --build true").ends(2, &["made no file that matches out/*.jar"]);
    project.run("run --git main --jar jar").ends(2, &["no jar with both benchmarks and JMH"]);
    project.run("run --git main --jar ../first.jar").ends(2, &["inside the repository"]);
    project.run("run --git main --class-path list").ends(2, &["wrote no class path into list"]);
    project.run("run --git main --module core").ends(2, &["--module does not apply"]);
    project.run("run --git topic").ends(2, &["nothing is changed", "jmhstat run --git 'topic~1..topic'"]);
    project
        .run("run --git topic...main")
        .ends(2, &["main has nothing that topic lacks", "jmhstat run --git main..topic"]);
    project.run("run a.jar b.jar --build make").ends(2, &["needs --git"]);
    project.run("bisect topic..main").ends(2, &["main..topic"]);
    project.run("bisect topic..topic").ends(2, &["the same commit"]);
    project.shell("rm jmhstat.toml");
    project.run("run --git main").ends(2, &["no Maven, Gradle or sbt module", "--build"]);
    project.shell("rm -r .git");
    project.run("run --git main").ends(2, &["only inside a git repository"]);
}

#[test]
fn the_command_that_a_shallow_clone_is_given_mends_it() {
    let project = Project::with_stand_in();
    project.commit("a.txt", "next");
    project.shell("cd ..; mv repo origin; git clone --quiet --depth 1 \"file://$PWD/origin\" repo");
    let ran = project.run("run --git main").ends(2, &["shallow clone"]);
    project.shell(ran.err.lines().last().unwrap());
    project.run("run --git main");
    assert_eq!(project.builds(), ["next", "base"]);
}

#[test]
fn ctrl_c_ends_the_build_and_leaves_nothing_behind() {
    let project = Project::with_stand_in();
    project.shell("mkfifo ../pipe");
    project.write(
        "build.sh",
        r#"(echo started; sleep 60; echo survived) >"$OUTSIDE/pipe" & echo >"$OUTSIDE/builds"; wait"#,
    );
    let before = project.snapshot();
    let mut reader = Command::new("cat");
    let reader = reader.arg(project.0.path("pipe")).stdout(Stdio::piped()).spawn().unwrap();
    let running = project.command("run --git main").stderr(Stdio::piped()).spawn().unwrap();
    let start = Instant::now();
    while project.0.read("builds").is_empty() {
        assert!(start.elapsed() < Duration::from_secs(60), "the build never started");
        std::thread::sleep(Duration::from_millis(10));
    }
    project.shell(&format!("kill -INT {}", running.id()));

    Ran::from(running.wait_with_output().unwrap()).ends(2, &["stopped while building the working tree"]);
    assert_eq!(Ran::from(reader.wait_with_output().unwrap()).out, "started\n");
    assert!(project.snapshot() == before && !project.has_leftovers());
}

#[test]
fn a_build_that_installs_gets_a_maven_repository_of_its_own() {
    let project = Project::with_stand_in();
    project.commit("mvnw", r#"echo "${_JAVA_OPTIONS##*-Dmaven.repo.local=}" >a.txt; sh build.sh"#);
    project.commit("b.txt", "");
    project.run("run --git HEAD~1 --build 'sh ./mvnw -q install'");
    let repositories = project.builds();
    assert_ne!(repositories[0], repositories[1]);
    let cache = project.0.path("the cache").canonicalize().unwrap();
    assert!(
        repositories.iter().all(|repository| repository.starts_with(cache.to_str().unwrap())),
        "{repositories:?}"
    );
}

#[test]
fn ends_whose_jars_differ_only_in_their_times_are_not_measured() {
    let project = Project::with_stand_in();
    project.write_jar("later.jar", 2024, "class");
    project.shell("git checkout --quiet main; git mv jar jar.md; sed -i s/cat.jar/cat\\ jar.md/ build.sh");
    project.shell("git commit -qam 'Name the jar in a file that is no data'; git checkout --quiet -B topic");
    project.commit("jar.md", "later.jar");
    let ran = project.run("bisect main..topic --format json").ends(0, &[]);
    assert_eq!(column(&ran.json()["notes"], "/code"), serde_json::json!(["same-classes"]));
    assert_eq!(column(&ran.json()["tested"], "/outcome"), serde_json::json!(["good", "good"]));

    project.git("commit --quiet --amend --message '<b>##[error] @all | *now*'");
    let ran = project.run("bisect main..topic --width 40 --report r.md --report r.html");
    assert!(ran.out.starts_with("NO REGRESSION") && ran.out.lines().all(|line| line.len() <= 40));
    assert!(ran.out.contains("<b>") && !ran.out.contains("##["));
    for page in ["repo/r.md", "repo/r.html"].map(|name| project.0.read(name)) {
        assert!(page.contains("&lt;b&gt;") && !page.contains("##["), "{page}");
    }

    project.write_jar("other.jar", 2020, "another class");
    project.commit("jar.md", "other.jar");
    project.run("bisect main..topic").ends(2, &["BenchmarkList"]);
}

#[test]
fn bisect_leads_with_the_worst_commit_and_profiles_one_case_of_each() {
    let (project, bench) = (Project::with_stand_in(), Bench::new());
    let commits = ["", "a.B.one=150\n", "a.B.one=150\na.B.two=400\n"].map(|scores| {
        let name = format!("{}.jar", scores.len());
        std::fs::write(project.0.path(&name), [scores.into(), jar(scores, "")].concat()).unwrap();
        project.commit("jar", &name)
    });
    let bisect = |flags: &str| {
        let line = format!("bisect HEAD~2 --all --lengths own --threads 1,2,3,4,5,6 --format json {flags}");
        let ran = project.command(&line).env("JAVA_HOME", bench.0.path("jdk")).output().unwrap();
        Ran::from(ran).ends(1, &[]).json()
    };
    // The stand-in has no Flight Recorder, so each case that was to be profiled gets a note for each side.
    let profiled = |found: &serde_json::Value| {
        let notes = found["notes"].as_array().unwrap().iter().filter(|note| note["code"] == "no-profile");
        notes.count()
    };
    let found = bisect("");
    let expected = [[&commits[2]; 6], [&commits[1]; 6]].concat();
    assert_eq!(column(&found["culprits"], "/commits/0"), serde_json::json!(expected));
    assert_eq!([profiled(&found), profiled(&bisect("--explain"))], [2 * 2, 12 * 2], "{}", found["notes"]);
}

/// Eight commits on `topic`: the fourth does not compile, and the sixth makes `checksum` five times as slow.
fn lab_with_a_slow_commit() -> (Project, Vec<String>) {
    const LEDGER: &str = "src/main/java/lab/Ledger.java";
    let project = Project::new();
    let [pom, suite, ledger] = ["pom.xml", "Suite.java", "Ledger.java"]
        .map(|name| std::fs::read_to_string(format!("{ROOT}/tests/fixtures/lab/{name}")).unwrap());
    project.write("pom.xml", &pom);
    project.write("src/main/java/lab/Suite.java", &suite);
    let mut commits = vec![project.commit(LEDGER, &ledger)];
    project.git("checkout --quiet -b topic");
    for number in 1..=8 {
        let version = if number == 4 { "unclosed\"".to_owned() } else { format!("version {number}") };
        let passes = if number >= 6 { "pass < 5" } else { "pass < 1" };
        commits
            .push(project.commit(LEDGER, &ledger.replace("version 0", &version).replace("pass < 1", passes)));
    }
    (project, commits)
}

#[test]
#[ignore = "needs Java"]
fn run_names_the_method_and_bisect_names_the_commit() {
    let (project, commits) = lab_with_a_slow_commit();
    let _alone = crate::measuring::machine();
    let words = [
        "It runs lab.Ledger.checksum",
        "is in lab.Ledger.checksum",
        "1 was left out",
        "jmhstat bisect main..HEAD",
    ];
    project.run("run --git main").ends(1, &words);

    let words = [
        &format!("git show {}", &commits[6][..8]),
        "is in lab.Ledger.checksum",
        "it runs nothing that changed",
    ];
    project.run("bisect main..HEAD").ends(1, &words);
    // A second bisection finds all its rounds in the folder.
    let found = project.run("bisect main..HEAD --format json --no-explain").ends(1, &[]).json();
    assert_eq!(column(&found["culprits"], "/benchmark"), serde_json::json!(["lab.Suite.checksum"]));
    assert_eq!(found["culprits"][0]["commits"], serde_json::json!([commits[6]]));
    assert_near(&found["culprits"][0]["overhead"]["estimate"], 4.0, 2.5);
    for tested in found["tested"].as_array().unwrap() {
        let expected = match commits.iter().position(|commit| tested["commit"] == **commit).unwrap() {
            4 => "unbuildable",
            6.. => "bad",
            _ => "good",
        };
        assert_eq!(tested["outcome"], expected);
    }
    assert!(column(&found["tested"], "/commit").as_array().unwrap().contains(&commits[4].clone().into()));
    assert_eq!(project.git("status --short"), "");

    let screened = project.run("bisect main..HEAD --lengths screen --no-explain");
    let screened = screened.ends(1, &["short round 1", &format!("git show {}", &commits[6][..8])]);
    let [parent, culprit] = [5, 6].map(|place| &commits[place][..8]);
    assert!(screened.err.contains(&format!("  round 3 of {culprit} against {parent}")), "{}", screened.err);
}
