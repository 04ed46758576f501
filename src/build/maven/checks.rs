//! Keeps a project's checks of style, licences and the like from failing a build. None changes a class that is measured.
//!
//! Most obey a property. A parent pom can set that aside, and may lie in a repository where it cannot be edited.
//! Such a check is known only once it has failed, and is then turned off by its name.

use super::pom::Plugin;
use regex::Regex;
use std::sync::LazyLock;

/// The properties that turn off tests and the usual checks.
pub(super) const PROPERTIES: &str = "skipTests enforcer.skip checkstyle.skip rat.skip license.skip spotless.skip \
    spotless.check.skip spotless.apply.skip fmt.skip formatter.skip impsort.skip sort.skip pmd.skip cpd.skip spotbugs.skip \
    jacoco.skip animal.sniffer.skip forbiddenapis.skip modernizer.skip japicmp.skip revapi.skip maven.javadoc.skip \
    maven.source.skip cyclonedx.skip spdx.skip gpg.skip";

/// An execution of a plugin's goal that only checks.
#[derive(Debug, PartialEq)]
pub(super) struct Check {
    pub plugin: Plugin,
    pub execution: String,
}

impl Check {
    /// The check that Maven's `errors` blame, if they blame one.
    pub fn blamed_by(errors: &[String]) -> Option<Self> {
        static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
            let goal = "(?:check[\\w-]*|enforce|validate|verify|modernizer)";
            Regex::new(&format!(
                r"Failed to execute goal ([\w.-]+):([\w.-]+):([\w.-]+):{goal} \(([\w. -]+)\)"
            ))
            .expect("a valid pattern")
        });
        let found = errors.iter().find_map(|line| FAILURE.captures(line))?;
        let [group, artifact, version, execution] = found.extract().1.map(str::to_owned);
        Some(Self { plugin: Plugin { group, artifact, version: Some(version) }, execution })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::maven::pom::without_execution;

    fn blamed(goal: &str) -> Option<Check> {
        Check::blamed_by(&[format!(
            "[ERROR] Failed to execute goal g:style:3.6:{goal} (looks) on project core: 7 faults"
        )])
    }

    #[test]
    fn a_check_that_failed_is_turned_off_whether_it_is_inherited_or_not() {
        assert_eq!(blamed("compile"), None);
        let Check { plugin, execution } = blamed("check").unwrap();
        let off = "<execution><id>looks</id><phase>none</phase></execution>";
        let pom = |plugin: &str, execution: &str| {
            format!(
                "<project><build><plugins><plugin>{plugin}<executions>{execution}</executions></plugin></plugins></build></project>"
            )
        };
        assert_eq!(
            without_execution("<project></project>", &plugin, &execution).unwrap(),
            pom("<groupId>g</groupId><artifactId>style</artifactId><version>3.6</version>", off)
        );
        let own = pom(
            "<artifactId>style</artifactId>",
            "<execution><id>looks</id><phase>validate</phase></execution>",
        );
        assert_eq!(
            without_execution(&own, &plugin, &execution).unwrap(),
            pom("<artifactId>style</artifactId>", off)
        );
    }
}
