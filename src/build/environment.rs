//! Tells whether a build today would be made under the same circumstances as an earlier one.

use super::shell::matches;
use crate::digest::digest;
use crate::jvm::jdk;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// How the names begin of the variables that differ from one shell or directory to the next. Any other
/// variable may be read by a build.
const OF_THE_SHELL: &str = "PWD OLDPWD SHLVL TERM COLORTERM COLUMNS LINES DISPLAY WAYLAND_ WINDOWID SSH_ TMUX XDG_SESSION_ \
    DBUS_ GPG_TTY VSCODE_ ITERM_ KONSOLE_ GNOME_ NO_COLOR CLICOLOR";

/// The user's own settings of each tool, within the home directory. `*` stands for the files in a directory.
const SETTINGS: [&str; 10] = [
    ".mavenrc",
    ".m2/*.xml",
    ".gradle/gradle.properties",
    ".gradle/init.gradle*",
    ".gradle/init.d/*",
    ".sbt/repositories",
    ".sbt/1.0/*.sbt",
    ".sbt/1.0/plugins/*.sbt",
    ".sbtopts",
    ".bazelrc",
];

/// A digest of the variables, of the JDK, and of the build tools with the user's settings for them.
pub(super) fn current() -> String {
    let is_of_the_shell =
        |name: &str| name == "_" || OF_THE_SHELL.split_whitespace().any(|start| name.starts_with(start));
    let variables: BTreeMap<_, _> =
        std::env::vars_os().filter(|(name, _)| !is_of_the_shell(&name.to_string_lossy())).collect();
    let variables =
        variables.into_iter().flat_map(|(name, value)| [name, value]).map(|text| text.into_encoded_bytes());

    let home = std::env::home_dir().unwrap_or_default();
    let gradle_home =
        std::env::var_os("GRADLE_USER_HOME").map_or_else(|| home.join(".gradle"), PathBuf::from);
    let settings = SETTINGS.iter().flat_map(|pattern| {
        let (folder, pattern) =
            pattern.strip_prefix(".gradle/").map_or((&home, *pattern), |rest| (&gradle_home, rest));
        matches(pattern, folder).unwrap_or_default()
    });
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let tools = std::env::split_paths(&search_path)
        .flat_map(|folder| ["mvn", "gradle", "sbt"].map(|tool| folder.join(tool)));
    let java = jdk::default_tool("java");
    // Unlike -version, this starts no JVM, and so does not echo JAVA_TOOL_OPTIONS.
    let version = jdk::output(Command::new(&java).arg("-fullversion")).unwrap_or_default();
    let files = settings.chain(tools).chain([java]).filter_map(|file| stamp(&file)).chain([version]);
    digest(variables.chain(files.map(String::into_bytes)))
}

/// Where a file really lies, with its size and its time.
pub(super) fn stamp(file: &Path) -> Option<String> {
    let metadata = file.metadata().ok()?;
    let time = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {} {}", file.canonicalize().ok()?.display(), metadata.len(), time.as_nanos()))
}
