//! `run --git` on small projects that Maven, Gradle and sbt really build. Each change makes `checksum` do five
//! times the work, and the benchmarks are short, since nothing finer is to be seen.

use crate::common::*;
use crate::repository::Project;
use serde_json::{Value, json};

const RUN: &str = "run --git HEAD --no-explain --max-forks 6 --threshold 50% --format json";
const SHORT: &str = "-wi 1 -w 300ms -i 3 -r 100ms";

fn ledger(rounds: u32, more: &str) -> String {
    format!(
        "package shop;
        public class Ledger {{
            public static long work(int rounds) {{
                long sum = 1;
                for (int step = 0; step < rounds * 3000; step++) sum = sum * 17 + (sum >>> 5);
                return sum;
            }}
            public static long checksum() {{ return work({rounds}); }}
            {more}
        }}"
    )
}

/// A class with a benchmark for each name and expression.
fn benchmarks(class: &str, methods: &[(&str, &str)]) -> String {
    let methods: String = methods
        .iter()
        .map(|(name, body)| {
            format!("@Benchmark public long {name}() throws Exception {{ return {body}; }}\n")
        })
        .collect();
    format!(
        "package timing;\nimport org.openjdk.jmh.annotations.*;\nimport shop.Ledger;\npublic class {class} {{\n{methods}}}\n"
    )
}

fn pom(artifact: &str, needs: &[&str], more: &str) -> String {
    let dependency = |coordinates: &&str| {
        let [group, artifact, version] = coordinates.split(':').collect::<Vec<_>>()[..] else {
            panic!("{coordinates}")
        };
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version></dependency>"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>{artifact}</artifactId><version>2-SNAPSHOT</version>
        <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
        <dependencies>{}</dependencies>{more}</project>",
        needs.iter().map(dependency).collect::<String>()
    )
}

const JMH: &str = "org.openjdk.jmh:jmh-core:1.37";
const CHECKSUM: (&str, &str) = ("checksum", "Ledger.checksum()");

fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(name, text)| project.write(name, text));
    project.commit(".gitignore", "");
    project
}

/// Each row's method and verdict, with `ok` and `cleared` as `fine`.
fn rows(report: &Value) -> Value {
    let rows = report["comparisons"].as_array().unwrap().iter().map(|row| {
        let verdict = if row["verdict"] == "ok" || row["verdict"] == "cleared" {
            json!("fine")
        } else {
            row["verdict"].clone()
        };
        (row["benchmark"].as_str().unwrap().rsplit('.').next().unwrap().to_owned(), verdict)
    });
    Value::Object(rows.collect())
}

#[test]
#[ignore = "needs Java"]
fn maven_modules_get_the_checkouts_library_and_their_own_files() {
    let runs_jmh = "<profiles><profile><id>benchmark</id><dependencies><dependency><groupId>org.openjdk.jmh</groupId>
        <artifactId>jmh-core</artifactId><version>1.37</version><scope>test</scope></dependency></dependencies>
        <build><plugins><plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.5.0</version>
        <executions><execution><phase>test-compile</phase><goals><goal>java</goal></goals>
        <configuration><mainClass>org.openjdk.jmh.Main</mainClass></configuration></execution></executions>
        </plugin></plugins></build></profile></profiles>";
    let reads = r#"Ledger.work(20 * Integer.parseInt(java.nio.file.Files.readString(java.nio.file.Path.of("rounds"))))"#;
    // No pom joins these, none has JMH's processor, and the release of the library that they name does not exist.
    let project = committed(&[
        ("core/pom.xml", &pom("core", &[], "")),
        ("core/src/main/java/shop/Ledger.java", &ledger(1, "")),
        ("api/pom.xml", &pom("api", &["shop:core:1"], runs_jmh)),
        ("api/src/main/java/shop/Api.java", "package shop; class Api {}"),
        ("api/src/test/java/timing/Reading.java", &benchmarks("Reading", &[("reads", reads)])),
        ("api/rounds", "1"),
        ("perf/pom.xml", &pom("perf", &["shop:api:1", JMH], "")),
        ("perf/src/main/java/timing/Speed.java", &benchmarks("Speed", &[CHECKSUM])),
    ]);
    project.write("core/src/main/java/shop/Ledger.java", &ledger(5, ""));
    project.write("api/rounds", "5");
    let _alone = crate::measuring::machine();
    let report =
        project.run(&format!("{RUN} -- {SHORT}")).ends(1, &["the release core:1", "built in"]).json();
    assert_eq!(rows(&report), json!({"checksum": "regressed", "reads": "regressed"}));

    let mut from_the_library = project.command(&format!("{RUN} -- unknown"));
    let again = Ran::from(from_the_library.current_dir(project.0.path("repo/core")).output().unwrap());
    assert!(!again.ends(2, &["no benchmark matches"]).err.contains("building"));

    project.write("core/src/main/java/shop/Ledger.java", &ledger(5, "oops"));
    let broken = project.run(RUN).ends(2, &["could not be built", "./core/src/main/java/shop/Ledger.java"]);
    assert!(!broken.err.split("It said").last().unwrap().contains("[INFO]"), "{}", broken.err);
}

#[test]
#[ignore = "needs Java"]
fn both_sides_run_the_later_benchmarks_wherever_the_base_can() {
    let (library, tests) = ("src/main/java/shop/Ledger.java", "src/test/java/timing");
    let opens =
        |works: &str| format!("public static long open() {{ return 1 / Integer.parseInt(\"{works}\"); }}");
    let project = committed(&[
        ("pom.xml", &pom("core", &[JMH, "org.openjdk.jmh:jmh-generator-annprocess:1.37"], "")),
        (library, &ledger(1, &opens("0"))),
        (&format!("{tests}/Speed.java"), &benchmarks("Speed", &[("grown", "Ledger.work(1)")])),
        (&format!("{tests}/Old.java"), &benchmarks("Old", &[("mended", "Ledger.open()")])),
        (&format!("{tests}/Api.java"), &benchmarks("Api", &[("rewritten", "Ledger.work(5)")])),
    ]);
    project.write(library, &ledger(5, &(opens("1") + "public static long audit() { return work(1); }")));
    project.write(
        &format!("{tests}/Speed.java"),
        &benchmarks("Speed", &[("grown", "Ledger.work(5)"), CHECKSUM, ("opens", "Ledger.open()")]),
    );
    project.write(&format!("{tests}/Api.java"), &benchmarks("Api", &[("rewritten", "Ledger.audit()")]));
    let _alone = crate::measuring::machine();
    let report = project
        .run(&format!("{RUN} --all --out ../run -- {SHORT}"))
        .ends(1, &["the candidate's version of Speed.java", "mended it"])
        .json();
    let expected = json!({"checksum": "regressed", "grown": "fine", "opens": "added", "mended": "added", "rewritten": "inconclusive"});
    assert_eq!([rows(&report), rows(&project.0.json("gate run"))], [expected.clone(), expected]);
}

#[test]
#[ignore = "needs Java"]
fn what_an_older_jmh_generated_is_no_benchmark_and_a_changed_file_is_named() {
    let source = benchmarks("Speed", &[("one", "1")]).replace("import shop.Ledger;", "@State(Scope.Thread)");
    let project = committed(&[
        ("pom.xml", &pom("core", &["org.openjdk.jmh:jmh-generator-annprocess:1.21"], "")),
        ("src/main/java/timing/Speed.java", &source),
    ]);
    project.write("README", "It is read by people alone.");
    project.write("words.txt", "A benchmark might read this.");
    let plan =
        project.run(&format!("{RUN} --dry-run")).ends(0, &["a benchmark might read words.txt, which"]).json();
    assert_eq!(column(&plan["selected"], "/benchmark"), json!(["timing.Speed.one"]));
}

#[test]
#[ignore = "needs Java"]
fn gradle_gives_the_settings_of_its_plugin_and_a_source_set_of_the_projects_own() {
    let with_plugin = "plugins { id 'java'; id 'me.champeau.jmh' version '0.7.3' }
        allprojects { group = 'shop'; repositories { mavenCentral() } }
        jmh { jvmArgs = ['-Drounds=1']; fork = 9; excludes = ['unwanted']; iterations = 4; warmup = '1hr' }";
    let own = "plugins { id 'java' }
        sourceSets { timing }
        dependencies { timingImplementation 'shop:core:1', 'org.openjdk.jmh:jmh-core:1.37' }";
    let needs_flag = ("flagged", r#"Integer.getInteger("rounds") * Ledger.checksum()"#);
    let project = committed(&[
        ("settings.gradle", "rootProject.name = 'core'\ninclude 'own'"),
        ("build.gradle", with_plugin),
        ("own/build.gradle", own),
        ("src/main/java/shop/Ledger.java", &ledger(1, "")),
        ("src/jmh/java/timing/Plugin.java", &benchmarks("Plugin", &[needs_flag, ("unwanted", "0")])),
        ("own/src/timing/java/timing/Speed.java", &benchmarks("Speed", &[CHECKSUM])),
    ]);
    project.write("src/main/java/shop/Ledger.java", &ledger(5, ""));
    let _alone = crate::measuring::machine();
    let report = project
        .run(&format!("{RUN} -- {SHORT}"))
        .ends(1, &["do not apply here: -f 9", "the release shop:core:1"])
        .json();
    assert_eq!(rows(&report), json!({"flagged": "regressed", "checksum": "regressed"}));
    assert_eq!(project.git("status --short"), "M src/main/java/shop/Ledger.java");
}

#[test]
#[ignore = "needs Java"]
fn sbt_gives_the_class_path_and_the_flags_of_sbt_jmh() {
    let build = r#"lazy val core = project.in(file("."))
lazy val timing = project.dependsOn(core).enablePlugins(JmhPlugin).settings(javaOptions += "-Drounds=1")"#;
    let project = committed(&[
        ("build.sbt", build),
        ("project/plugins.sbt", r#"addSbtPlugin("pl.project13.scala" % "sbt-jmh" % "0.4.7")"#),
        ("src/main/java/shop/Ledger.java", &ledger(1, "")),
        (
            "timing/src/main/java/timing/Speed.java",
            &benchmarks("Speed", &[("checksum", r#"Integer.getInteger("rounds") * Ledger.checksum()"#)]),
        ),
    ]);
    project.write("src/main/java/shop/Ledger.java", &ledger(5, ""));
    let _alone = crate::measuring::machine();
    assert_eq!(
        rows(&project.run(&format!("{RUN} -- {SHORT}")).ends(1, &[]).json()),
        json!({"checksum": "regressed"})
    );
}

#[test]
#[ignore = "needs Java"]
fn a_command_of_the_users_own_gives_a_class_path_and_must_use_what_it_builds() {
    let jmh = crate::measuring::JAR.display().to_string();
    let build = format!(
        "mkdir out; javac -proc:none -cp '{jmh}' -d out $(find . -name '*.java'); echo \"$FIRST:out:{jmh}\" >list"
    );
    let project = committed(&[
        ("build.sh", &build),
        ("lib/shop/Ledger.java", &ledger(1, "")),
        ("perf/timing/Speed.java", &benchmarks("Speed", &[CHECKSUM])),
    ]);
    project.shell("javac -d ../release lib/shop/Ledger.java");
    project.write("lib/shop/Ledger.java", &ledger(5, ""));
    let _alone = crate::measuring::machine();
    let line = format!("{RUN} --build 'sh build.sh' --class-path list -- checksum {SHORT}");
    assert_eq!(rows(&project.run(&line).ends(1, &[]).json()), json!({"checksum": "regressed"}));
    let with_a_release = project.command(&line).env("FIRST", project.0.path("release")).output().unwrap();
    Ran::from(with_a_release).ends(2, &["lib/shop/Ledger.java was changed", "so there is no verdict"]);
}
