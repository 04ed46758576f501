//! What Maven is asked to build in checkouts of several shapes. Nothing here starts it.

use super::*;

fn pom(artifact: &str, needs: &[&str], more: &str) -> String {
    let dependency = |name: &&str| {
        let (artifact, version) = name.split_once(':').unwrap_or((name, "${project.version}"));
        format!(
            "<dependency><groupId>g</groupId><artifactId>{artifact}</artifactId><version>{version}</version></dependency>"
        )
    };
    let dependencies: String = needs.iter().map(dependency).collect();
    format!(
        "<project xmlns='http://maven.apache.org/POM/4.0.0'><modelVersion>4.0.0</modelVersion><groupId>g</groupId>\
         <artifactId>{artifact}</artifactId><version>2</version><dependencies>{dependencies}</dependencies>{more}</project>"
    )
}

/// The directory and the arguments with which the module `bench` is built, and its pom after the edits.
fn planned(poms: &[(&str, String)]) -> (String, String) {
    let root = tempfile::tempdir().unwrap();
    for (directory, text) in poms {
        std::fs::create_dir_all(root.path().join(directory)).unwrap();
        std::fs::write(root.path().join(directory).join(POM), text).unwrap();
    }
    let projects = Projects::read(root.path(), &files_in(root.path()), &[Path::new("bench")]).unwrap();
    let modules = [projects.at(Path::new("bench")).unwrap()];
    let needed = projects.needed_by(&modules);
    edit_poms(root.path(), &projects, &modules, &needed, Phase::ProcessClasses).unwrap();
    let (directory, arguments) = reactor_arguments(root.path(), &projects, &modules, &needed).unwrap();
    let edited = text_of(&root.path().join("bench").join(POM));
    roxmltree::Document::parse(&edited).unwrap();
    let joined = text_of(&root.path().join(&directory).join(REACTOR));
    let joined = joined
        .split(['<', '>'])
        .collect::<Vec<_>>()
        .windows(2)
        .filter(|pair| pair[0] == "module")
        .map(|pair| format!(" +{}", pair[1]))
        .collect::<String>();
    (format!("./{} {}{joined}", directory.display(), arguments.join(" ")), edited)
}

#[test]
fn projects_with_no_parent_are_joined_however_indirectly_they_are_needed() {
    let (line, _) = planned(&[
        ("bench", pom("bench", &["api"], "")),
        ("api", pom("api", &["core"], "")),
        ("core", pom("core", &[], "")),
        ("example", "not a pom".to_owned()),
        ("other", pom("other", &[], "")),
    ]);
    assert_eq!(line, "./ --file jmhstat-reactor.xml --projects bench --also-make +bench +api +core");
}

#[test]
fn a_profile_is_activated_together_with_those_that_it_would_turn_off() {
    let profiles = "<profiles><profile><id>usual</id><activation><activeByDefault>true</activeByDefault></activation></profile>\
                    <profile><id>slow</id><modules><module>./bench/</module></modules></profile><profile><id>release</id></profile></profiles>";
    let brings_jmh = "<profiles><profile><id>timing</id><dependencies><dependency><groupId>org.openjdk.jmh</groupId>\
                      <artifactId>jmh-core</artifactId></dependency></dependencies></profile><profile><id>no-benchmarks</id></profile></profiles>";
    let (line, _) = planned(&[("", pom("all", &[], profiles)), ("bench", pom("bench", &[], brings_jmh))]);
    assert_eq!(line, "./ --activate-profiles slow,timing,usual --projects bench --also-make");
}

#[test]
fn maven_4_lists_subprojects_or_finds_them() {
    let listing = pom(
        "all",
        &[],
        "<subprojects><subproject>bench</subproject><subproject>core</subproject></subprojects>",
    );
    for top in [listing, pom("all", &[], "<packaging>pom</packaging>").replace(">4.0.0<", ">4.1.0<")] {
        let (line, _) =
            planned(&[("", top), ("bench", pom("bench", &["core"], "")), ("core", pom("core", &[], ""))]);
        assert_eq!(line, "./ --projects bench --also-make");
    }
}

#[test]
fn a_release_is_replaced_unless_that_would_close_a_circle() {
    let bench = pom("bench", &["core:${old}", "other:1"], "<properties><old>1.5</old></properties>");
    let (line, edited) = planned(&[("", pom("core", &[], "")), ("bench", bench.clone())]);
    assert!(
        line.ends_with("+bench +pom.xml")
            && edited.contains("core</artifactId><version>2<")
            && edited.contains("<version>1<"),
        "{edited}"
    );
    assert!(planned(&[("", pom("core", &["bench"], "")), ("bench", bench)]).1.contains("${old}"));
}

#[test]
fn our_executions_fit_into_any_pom_and_those_that_run_jmh_are_taken_out() {
    let plugin = |name: &str, more: &str| {
        format!("<build><plugins><plugin><artifactId>{name}</artifactId>{more}</plugin></plugins></build>")
    };
    let runs = "<executions><execution><phase>compile</phase><configuration>org.openjdk.jmh.Main</configuration></execution></executions>";
    for more in [
        "",
        "<build/>",
        &plugin("maven-dependency-plugin", "<executions />"),
        &plugin("exec-maven-plugin", runs),
    ] {
        let (_, once) = planned(&[("bench", pom("bench", &[], more))]);
        let (_, twice) = planned(&[("bench", once.clone())]);
        assert_eq!(once, twice);
        let counts = ["<build>", "maven-dependency-plugin", "build-classpath", "jmh.Main"]
            .map(|text| once.matches(text).count());
        assert_eq!(counts, [1, 1, 2, 0], "{once}");
    }
}
