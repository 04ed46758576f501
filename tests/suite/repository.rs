//! A git repository that a test makes, and a stand-in for its build.

use crate::common::*;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;
use zip::write::SimpleFileOptions;

/// The stand-in. It logs the sources, and copies the jar that the file `jar` names.
pub const BUILD: &str = r#"cat $(find . -name '*.txt' | sort) | xargs >>"$OUTSIDE/builds"
mkdir out && cp "$OUTSIDE/$(cat jar)" out/benchmarks.jar"#;

/// A repository in `repo`, beside the cache and the temporary directory of the commands run in it.
pub struct Project(pub Dir);

impl Project {
    pub fn new() -> Self {
        let project = Self(Dir::new().with("repo/README", "").with("tmp/.keep", "").with("builds", ""));
        project.git("init --quiet --initial-branch main");
        project
    }

    /// A project that the stand-in builds, with one commit on `main` and `topic` checked out.
    pub fn with_stand_in() -> Self {
        let project = Self::new();
        project.write_jar("first.jar", 2020, "class");
        project.write("jmhstat.toml", "build = 'sh build.sh'\njar = 'out/*.jar'\n");
        project.write("build.sh", BUILD);
        project.write("jar", "first.jar");
        project.commit("a.txt", "base");
        project.git("checkout --quiet -b topic");
        project
    }

    pub fn in_repository(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path("repo")).env("OUTSIDE", self.0.path(""));
        command.env("JMHSTAT_CACHE", self.0.path("the cache")).env("TMPDIR", self.0.path("tmp"));
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        command
    }

    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        let ran = Ran::from(self.in_repository(Command::new("sh")).args(["-ec", line]).output().unwrap());
        ran.ends(0, &[]).out.trim().to_owned()
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.shell(&format!("git {arguments}"))
    }

    pub fn command(&self, line: &str) -> Command {
        self.in_repository(self.0.command(line))
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    pub fn write(&self, name: &str, text: &str) {
        let file = self.0.path("repo").join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }

    /// Commits everything, after writing one more file. Returns the commit's hash.
    pub fn commit(&self, name: &str, text: &str) -> String {
        self.write(name, &format!("{text}\n"));
        self.shell(&format!(
            "git add --all; git commit --quiet --message 'Change {name}'; git rev-parse HEAD"
        ))
    }

    pub fn write_jar(&self, name: &str, year: u16, class: &str) {
        let time = zip::DateTime::from_date_and_time(year, 1, 1, 0, 0, 0).unwrap();
        let mut jar = zip::ZipWriter::new(std::fs::File::create(self.0.path(name)).unwrap());
        let stamp = format!("# Built in {year}");
        for (entry, content) in [
            ("META-INF/BenchmarkList", "no benchmarks"),
            ("META-INF/maven/lab/pom.properties", &stamp),
            ("org/openjdk/jmh/Main.class", class),
        ] {
            jar.start_file(entry, SimpleFileOptions::default().last_modified_time(time)).unwrap();
            jar.write_all(content.as_bytes()).unwrap();
        }
        jar.finish().unwrap();
    }

    /// What each build since the last call saw of the sources.
    pub fn builds(&self) -> Vec<String> {
        let builds = self.0.read("builds").lines().map(str::to_owned).collect();
        std::fs::write(self.0.path("builds"), "").unwrap();
        builds
    }

    /// The contents and the time of every file of the repository, those in `.git` included.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
        let entries = walkdir::WalkDir::new(self.0.path("repo")).into_iter();
        let files = entries.filter_entry(|entry| entry.file_name() != "jmhstat-git").map(Result::unwrap);
        files
            .filter(|file| file.file_type().is_file())
            .map(|file| {
                let time = file.metadata().unwrap().modified().unwrap();
                (file.path().to_owned(), (std::fs::read(file.path()).unwrap(), time))
            })
            .collect()
    }

    pub fn has_leftovers(&self) -> bool {
        let mut checkouts =
            self.0.path("the cache/checkouts").read_dir().unwrap().map(|entry| entry.unwrap().path());
        self.0.path("tmp").read_dir().unwrap().count() > 1
            || checkouts.any(|path| path.is_dir() && !path.join("build.json").exists())
    }
}
