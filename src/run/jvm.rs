//! What a `java` is, and how to start it. No shell is involved.

use crate::error::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// How many lines of a program's complaint are repeated in an error.
const LINES_QUOTED: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Jvm {
    program: PathBuf,
    /// What `java -version` says.
    pub(super) version: String,
    /// Its system properties, with whatever the environment adds to them.
    properties: BTreeMap<String, String>,
}

impl Jvm {
    /// Asks the `java` at this path, or else the one on the path, about itself.
    pub(super) fn inspect(java: Option<&Path>) -> Result<Self> {
        let program = java.unwrap_or(Path::new("java")).to_owned();
        let said = output(Command::new(&program).args(["-XshowSettings:properties", "-version"]))?;
        let properties = said.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(" = "));
        let is_version =
            |line: &&str| !line.is_empty() && !line.starts_with([' ']) && !line.contains("Picked up");
        let version: Vec<&str> =
            said.lines().filter(is_version).filter(|line| *line != "Property settings:").collect();
        let properties = properties.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Ok(Self { program, version: version.join("\n"), properties })
    }

    fn property(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", String::as_str)
    }

    /// The path of one of this JDK's tools, such as `javac` or `jfr`, if it has that one.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        // Up to Java 8, the home of a JDK's `java` is the JRE inside it.
        let homes = Path::new(self.property("java.home")).ancestors().take(2);
        let mut paths =
            homes.map(|home| home.join("bin").join(name).with_extension(std::env::consts::EXE_EXTENSION));
        paths.find(|path| path.is_file())
    }

    /// A checksum of the virtual machine and of the class library.
    pub(super) fn checksum(&self) -> String {
        let home = Path::new(self.property("java.home"));
        let files = ["lib/server/libjvm.so", "lib/server/libjvm.dylib", "bin/server/jvm.dll", "lib/modules"];
        super::jar::sha256(files.iter().filter_map(|file| std::fs::read(home.join(file)).ok()))
    }

    /// Whether this argument reaches the JVM as it is. In a locale that is not UTF-8, Java replaces
    /// what it cannot decode, and says nothing.
    pub(super) fn can_receive(&self, argument: &str) -> bool {
        argument.is_ascii()
            || cfg!(windows)
            || self.property("sun.jnu.encoding").eq_ignore_ascii_case("UTF-8")
    }

    /// A command for JMH's own main class, whatever the jar's manifest names. It starts the host JVM, which
    /// starts the fork and prints its results. `host_flags` are for the host alone.
    pub(super) fn jmh(&self, class_path: &[&Path], host_flags: &[String]) -> Result<Command> {
        let mut command = Command::new(&self.program);
        // Under `LC_ALL=C`, JMH would print every character beyond ASCII as `?`.
        command.args(["-Dfile.encoding=UTF-8", "-Dsun.stdout.encoding=UTF-8", "-Dstdout.encoding=UTF-8"]);
        // The host does little, and its optimising compiler would take time from the fork.
        command.arg("-XX:TieredStopAtLevel=1").args(host_flags);
        command
            .arg("-cp")
            .arg(std::env::join_paths(class_path).map_err(Error::usage)?)
            .arg("org.openjdk.jmh.Main");
        command.env_remove(super::environment::OVERRIDING).stdin(Stdio::null());
        Ok(command)
    }

    /// Takes the lock with which JMH keeps two of its runs from disturbing each other. Our own forks must
    /// be alive together, so jmhstat holds it for all of them. `None` if the user told JMH to ignore it.
    pub(super) fn lock_out_other_jmh(&self) -> Result<Option<File>> {
        if self.property("jmh.ignoreLock") == "true" {
            return Ok(None);
        }
        let path = Path::new(self.property("java.io.tmpdir")).join("jmh.lock");
        let file = open_for_all_users(&path).map_err(Error::io(&path))?;
        if !try_lock_as_java_does(&file) {
            let cause =
                "another JMH is running and holds its lock; wait for it to end, then repeat the command";
            return Err(Error::new(ErrorKind::Io, cause));
        }
        Ok(Some(file))
    }
}

/// Like JMH, this leaves a lock file that any user can take next.
fn open_for_all_users(path: &Path) -> std::io::Result<File> {
    File::options().write(true).open(path).or_else(|_| {
        let file = File::create(path)?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))?;
        Ok(file)
    })
}

#[cfg(unix)]
fn try_lock_as_java_does(file: &File) -> bool {
    rustix::fs::fcntl_lock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive).is_ok()
}

#[cfg(not(unix))]
fn try_lock_as_java_does(file: &File) -> bool {
    file.try_lock().is_ok()
}

pub(super) fn cannot_start(command: &Command, cause: &std::io::Error) -> Error {
    let message = format!("cannot be started: {cause}. Install a JDK, or name its java with --java");
    Error::new(ErrorKind::Io, message).in_file(command.get_program().display())
}

/// All that a short command prints.
pub(super) fn output(command: &mut Command) -> Result<String> {
    let done = command.stdin(Stdio::null()).output().map_err(|cause| cannot_start(command, &cause))?;
    let said = String::from_utf8_lossy(&[done.stderr, done.stdout].concat()).into_owned();
    if done.status.success() { Ok(said) } else { Err(refused("Java", done.status, &said)) }
}

/// The error for a program that would not run, in its own words.
pub(super) fn refused(program: &str, status: ExitStatus, said: &str) -> Error {
    let lines: Vec<&str> =
        said.lines().map(str::trim).filter(|line| tells_the_cause(line)).take(LINES_QUOTED).collect();
    Error::new(ErrorKind::Io, format!("{program} did not run ({status}): {}", lines.join(" ")))
}

fn tells_the_cause(line: &str) -> bool {
    !line.is_empty() && !["#", "at ", "WARNING", "Picked up"].iter().any(|start| line.starts_with(start))
}
