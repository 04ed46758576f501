//! Finds a JDK and its tools, and asks a `java` about itself. No shell is involved.

use crate::digest::digest;
use crate::error::{Error, ErrorKind, Result};
use crate::file::checksum;
use crate::process;
use std::collections::BTreeMap;
use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// What to do about a `java` that cannot be started.
pub(crate) const REMEDY: &str = "install a JDK, and set JAVA_HOME or name it with --java";

/// How many lines of a program's complaint are repeated in an error.
const LINES_QUOTED: usize = 4;

/// A tool of the default JDK, such as `java` or `jfr`. As for Maven and Gradle, that JDK is the one in
/// `JAVA_HOME`, or else the one on the `PATH`.
pub(crate) fn default_tool(name: &str) -> PathBuf {
    let [java, tool] = ["java", name].map(|name| Path::new(name).with_extension(EXE_EXTENSION));
    let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        home.map(|home| Path::new(&home).join("bin")).into_iter().chain(std::env::split_paths(&search_path));
    // Some systems link only `java` into the `PATH`, and not the tools beside it.
    let mut candidates = folders.flat_map(|folder| {
        let beside_java = folder.join(&java).canonicalize().map(|java| java.with_file_name(&tool));
        [folder.join(&tool)].into_iter().chain(beside_java)
    });
    candidates.find(|candidate| candidate.is_file()).unwrap_or_else(|| tool.clone())
}

#[derive(Clone, Debug)]
pub(crate) struct Jdk {
    /// A path that holds in any working directory.
    pub java: PathBuf,
    /// What `java -version` says.
    version: String,
    /// Its system properties, with whatever the environment adds to them.
    properties: BTreeMap<String, String>,
}

impl Jdk {
    /// Asks the `java` at this path, or else the default one, about itself.
    pub fn inspect(java: Option<&Path>) -> Result<Self> {
        let named = java.map_or_else(|| default_tool("java"), Path::to_owned);
        let is_bare_name = named.components().count() == 1;
        let java = if is_bare_name { named } else { std::path::absolute(named)? };
        let said = output(Command::new(&java).args(["-XshowSettings:properties", "-version"]))?;
        let properties = said.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(" = "));
        let is_version =
            |line: &&str| !line.is_empty() && !line.starts_with([' ']) && !line.contains("Picked up");
        let version: Vec<&str> =
            said.lines().filter(is_version).filter(|line| *line != "Property settings:").collect();
        let properties = properties.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Ok(Self { java, version: version.join("\n"), properties })
    }

    pub fn property(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", String::as_str)
    }

    /// The path of one of this JDK's tools, such as `javac` or `jfr`, if it has that one.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        // Up to Java 8, the home of a JDK's `java` is the JRE inside it.
        let homes = Path::new(self.property("java.home")).ancestors().take(2);
        let mut paths = homes.map(|home| home.join("bin").join(name).with_extension(EXE_EXTENSION));
        paths.find(|path| path.is_file())
    }

    /// What `JAVA_HOME` would be for it.
    pub fn home(&self) -> PathBuf {
        let above_javac = self.tool("javac").and_then(|javac| Some(javac.ancestors().nth(2)?.to_owned()));
        above_javac.unwrap_or_else(|| self.property("java.home").into())
    }

    /// 17, of JDK 17.0.15. For Java 8 and older it is 1.
    pub fn feature_release(&self) -> Option<u32> {
        self.property("java.specification.version").split('.').next()?.parse().ok()
    }

    /// A digest of the virtual machine and of the class library. A JDK that is being worked on keeps its
    /// version from one build to the next.
    pub fn digest(&self) -> String {
        let home = Path::new(self.property("java.home"));
        let files = ["lib/server/libjvm.so", "lib/server/libjvm.dylib", "bin/server/jvm.dll", "lib/modules"];
        let checksums = files.map(|file| checksum(&home.join(file)).ok());
        digest([&format!("{checksums:?}"), &self.version])
    }

    /// Whether this argument reaches the JVM as it is. In a locale that is not UTF-8, Java replaces
    /// what it cannot decode, and says nothing.
    pub fn can_receive(&self, argument: &str) -> bool {
        argument.is_ascii()
            || cfg!(windows)
            || self.property("sun.jnu.encoding").eq_ignore_ascii_case("UTF-8")
    }
}

/// All that a short command of a JDK prints. It is an error if the command fails.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let done = process::output(command.stdin(Stdio::null()), REMEDY)?;
    let said = done.stderr + &String::from_utf8_lossy(&done.stdout);
    if done.status.success() { Ok(said) } else { Err(refused("Java", done.status, &said)) }
}

/// The error for a program that would not run, in its own words.
pub(crate) fn refused(program: &str, status: ExitStatus, said: &str) -> Error {
    let lines: Vec<&str> =
        said.lines().map(str::trim).filter(|line| tells_the_cause(line)).take(LINES_QUOTED).collect();
    Error::new(ErrorKind::Io, format!("{program} did not run ({status}): {}", lines.join(" ")))
}

fn tells_the_cause(line: &str) -> bool {
    !line.is_empty() && !["#", "at ", "WARNING", "Picked up"].iter().any(|start| line.starts_with(start))
}
