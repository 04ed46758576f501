//! Which of the candidate's files the base is built with. The stand-in for the build logs the versions that it sees.

use crate::repository::Project;

/// It fails as a compiler would where a file needs `audit` and the library has none.
const BUILD: &str = r#"
grep -rhoE --exclude-dir=.git --exclude=build.sh '[A-Za-z]+-[0-9]' . | sort | xargs >>"$OUTSIDE/builds"
grep -qs audit src/main/java/shop/Ledger.java || ! grep -rl --include='*.java' audit . | sed 's/$/:1: error: no audit/' | grep . || exit 1
mkdir out && cp "$OUTSIDE/first.jar" out/benchmarks.jar"#;

/// A file such as `src/test Speed-1 Ledger` lies in that source set, has that name and version, and mentions the
/// other words. Those whose names end in `Speed` have benchmarks.
fn write(project: &Project, file: &str) {
    let [set, version, ..] = file.split(' ').collect::<Vec<_>>()[..] else { panic!("{file}") };
    let name = version.split('-').next().unwrap();
    let benchmark = if name.ends_with("Speed") {
        "import org.openjdk.jmh.annotations.*;\n@Benchmark void run() {}"
    } else {
        ""
    };
    let path = if name.starts_with(char::is_lowercase) {
        format!("{set}/resources/{name}.csv")
    } else {
        format!("{set}/java/shop/{name}.java")
    };
    project.write(&path, &format!("package shop;\n{benchmark}\n// {}\n", &file[set.len()..]));
}

/// What each build of the base saw.
fn base_builds(base: &[&str], change: &[&str], options: &str) -> Vec<String> {
    let project = Project::with_stand_in();
    base.iter().for_each(|file| write(&project, file));
    project.commit("build.sh", BUILD);
    change.iter().for_each(|file| write(&project, file));
    project.run(&format!("run --git HEAD {options}"));
    project.builds().split_off(1)
}

#[test]
fn changed_benchmarks_are_copied_with_what_they_need_and_the_library_and_other_tests_are_not() {
    let base = [
        "src/main Ledger-1",
        "src/test Speed-1 Ledger Helper",
        "src/test Helper-1 orders",
        "src/test LedgerTest-1 Ledger",
        "src/test orders-1",
        "src/test logging-1",
    ];
    let change = [
        "src/main Ledger-2",
        "src/test Helper-2 orders",
        "src/test LedgerTest-2 Ledger",
        "src/test orders-2",
        "src/test logging-2",
        "src/test NewSpeed-2 Ledger",
    ];
    assert_eq!(
        base_builds(&base, &change, ""),
        ["Helper-2 Ledger-1 LedgerTest-1 NewSpeed-2 Speed-1 logging-1 orders-2"]
    );
    assert_eq!(
        base_builds(&base, &change, "--own-benchmarks"),
        ["Helper-1 Ledger-1 LedgerTest-1 Speed-1 logging-1 orders-1"]
    );
}

#[test]
fn only_the_benchmarks_that_do_not_compile_on_the_base_keep_their_own_version() {
    let base = ["src/main Ledger-1", "src/jmh Speed-1 Ledger", "src/jmh OtherSpeed-1 Ledger"];
    let change = ["src/main Ledger-2 audit", "src/jmh Speed-2 Ledger audit", "src/jmh OtherSpeed-2 Ledger"];
    assert_eq!(
        base_builds(&base, &change, ""),
        ["Ledger-1 OtherSpeed-2 Speed-2", "Ledger-1 OtherSpeed-2 Speed-1"]
    );
}

#[test]
fn code_that_is_measured_is_never_copied_although_it_lies_among_the_benchmarks() {
    for (set, uses, expected) in [
        ("app/src/main", "Ledger Cart", "Cart-1 Ledger-1 Speed-1"),
        ("benchmarks/src/main", "Cart", "Cart-1 Ledger-1 Speed-1"),
        ("benchmarks/src/main", "Ledger Cart", "Cart-2 Ledger-1 Speed-2"),
    ] {
        let [base, change] =
            [1, 2].map(|version| [format!("{set} Speed-{version} {uses}"), format!("{set} Cart-{version}")]);
        assert_eq!(
            base_builds(
                &["src/main Ledger-1", &base[0], &base[1]],
                &["src/main Ledger-2", &change[0], &change[1]],
                ""
            ),
            [expected],
            "{set} {uses}"
        );
    }
}
