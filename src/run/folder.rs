//! A run's folder. Every file in it but the logs is replaced atomically, so a kill at any moment
//! loses at most the fork that was running.

use super::forks::Forks;
use super::manifest::{Failure, Manifest};
use crate::error::{Error, ErrorKind, Result};
use crate::file::Staged;
use crate::model::{Entry, Environment, Origin, Results};
use crate::policy::{Config, Options};
use crate::read::{RUN_KEY, RUN_MANIFEST, Reader};
use serde_json::value::RawValue;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) struct Folder {
    path: PathBuf,
    pub(super) manifest: Manifest,
}

impl Folder {
    /// The run in the directory `path`, if it holds one.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let file = path.join(RUN_MANIFEST);
        if !file.is_file() {
            return Ok(None);
        }
        let text = String::from_utf8_lossy(&fs::read(&file).map_err(Error::io(&file))?).into_owned();
        // An empty one is taken for a run's, lest its variants be read as one input.
        let manifest =
            (text.contains(RUN_KEY) || text.is_empty()).then(|| Manifest::parse(&text)).transpose();
        Ok(manifest
            .map_err(|error| error.in_file(file.display()))?
            .map(|manifest| Self { path: path.to_owned(), manifest }))
    }

    /// Starts a run in `path`, or resumes the same run. It is this process's while the lock lives.
    pub(super) fn claim(path: &Path, wanted: Manifest) -> Result<(Self, File)> {
        let refuse = |cause: String| Err(Error::usage(cause).in_file(path.display()));
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let is_foreign = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        if Self::open(path)?.is_none() && path.read_dir().map_err(Error::io(path))?.flatten().any(is_foreign)
        {
            return refuse("is not empty, and is no run's folder; choose another with --out".to_owned());
        }
        let Some(lock) = try_lock(&path.join(".lock")).map_err(Error::io(path))? else {
            return refuse("another jmhstat is measuring into it".to_owned());
        };
        let mut folder = match Self::open(path)? {
            Some(folder) if folder.has_forks() => folder,
            _ => Self { path: path.to_owned(), manifest: wanted.clone() },
        };
        if let Some(what) = folder.manifest.difference(&wanted) {
            return refuse(format!(
                "holds a run with {what}, which is left as it is; choose another folder with --out, or remove this one. To judge its forks by other options, use `jmhstat gate {}`",
                path.display()
            ));
        }
        folder.set_finished(false)?;
        fs::create_dir_all(path.join("logs")).map_err(Error::io(path))?;
        Ok((folder, lock))
    }

    fn has_forks(&self) -> bool {
        !self.manifest.failures.is_empty()
            || (0..self.manifest.variants.len()).any(|variant| self.results_file(variant).exists())
    }

    /// The options that the run was measured with.
    pub fn config(&self) -> Config {
        self.manifest.options.clone()
    }

    /// `options`, with what judges these forks as the run did.
    pub fn complete(&self, options: Options) -> Options {
        self.manifest.complete(options)
    }

    /// An input for each variant.
    pub fn inputs(&self, with_profiles: bool) -> Result<Vec<Results>> {
        let inputs = self.forks(with_profiles)?.whole_rounds(&self.manifest.design());
        if inputs.iter().all(|input| input.entries.is_empty()) {
            let cause = "holds no whole round, so there is nothing to report; the same `jmhstat run` command resumes it";
            return Err(Error::new(ErrorKind::Empty, cause).in_file(self.path.display()));
        }
        Ok(inputs.into_iter().map(|input| Results { unfinished: !self.manifest.finished, ..input }).collect())
    }

    pub(super) fn forks(&self, with_profiles: bool) -> Result<Forks> {
        let mut forks = Forks::new(&self.manifest.cases);
        for variant in 0..self.manifest.variants.len() {
            let file = self.results_file(variant);
            let mut entries = if file.exists() { Reader::new().open(&file)?.entries } else { Vec::new() };
            if with_profiles && self.manifest.jmh_args.iter().any(|argument| argument.contains("asm")) {
                self.attach_profiles(variant, &mut entries)?;
            }
            entries.extend(
                self.manifest
                    .failures
                    .iter()
                    .filter(|failure| failure.variant == variant)
                    .map(Failure::entry),
            );
            for entry in entries {
                let foreign = || {
                    Error::new(
                        ErrorKind::Malformed,
                        format!("{} is not among the run's benchmarks", entry.id),
                    )
                    .in_file(file.display())
                };
                forks.add(forks.case_of(variant, &entry.id).ok_or_else(foreign)?, variant, [entry]);
            }
        }
        // Of a finished run, what is absent was lost, and must not shrink the gate.
        if self.manifest.finished && forks.cases().any(|case| forks.rounds(case) == Some(0)) {
            return Err(Error::new(ErrorKind::Malformed, "lacks results that its manifest lists")
                .in_file(self.path.display()));
        }
        Ok(forks)
    }

    /// Only logs have profiles.
    fn attach_profiles(&self, variant: usize, entries: &mut [Entry]) -> Result<()> {
        let log = self.log_file(variant);
        for logged in log
            .exists()
            .then(|| Reader::new().open(&log))
            .transpose()?
            .into_iter()
            .flat_map(|log| log.entries)
        {
            if let Some(entry) =
                entries.iter_mut().find(|entry| entry.id == logged.id && entry.profiles.is_empty())
            {
                entry.profiles = logged.profiles;
            }
        }
        Ok(())
    }

    /// Keeps one finished fork: JMH's JSON records as it wrote them, its failures, and its log.
    pub(super) fn save(
        &mut self,
        variant: usize,
        json: &str,
        failures: &[Failure],
        log: &[u8],
    ) -> Result<()> {
        let log_file = self.log_file(variant);
        File::options()
            .append(true)
            .create(true)
            .open(&log_file)
            .and_then(|mut file| file.write_all(log))
            .map_err(Error::io(&log_file))?;
        if !failures.is_empty() {
            self.manifest.failures.extend_from_slice(failures);
            self.save_manifest()?;
        }
        let file = self.results_file(variant);
        let earlier = if file.exists() {
            fs::read_to_string(&file).map_err(Error::io(&file))?
        } else {
            "[]".to_owned()
        };
        let mut records: Vec<&str> = Vec::new();
        for text in [&earlier, json] {
            let parsed: Vec<&RawValue> = serde_json::from_str(text)
                .map_err(|cause| Error::new(ErrorKind::Malformed, cause).in_file(file.display()))?;
            records.extend(parsed.into_iter().map(RawValue::get));
        }
        if records.is_empty() {
            Ok(())
        } else {
            Staged::new(&file, format!("[\n    {}\n]\n", records.join(",\n    ")).as_bytes())?.commit()
        }
    }

    pub(super) fn set_finished(&mut self, finished: bool) -> Result<()> {
        self.manifest.finished = finished;
        self.save_manifest()
    }

    fn save_manifest(&self) -> Result<()> {
        let file = self.path.join(RUN_MANIFEST);
        let text = serde_json::to_string_pretty(&self.manifest)
            .map_err(|cause| Error::usage(cause).in_file(file.display()))?;
        Staged::new(&file, (text + "\n").as_bytes())?.commit()
    }

    fn results_file(&self, variant: usize) -> PathBuf {
        self.path.join(format!("{}.json", self.manifest.variants[variant].label))
    }

    fn log_file(&self, variant: usize) -> PathBuf {
        self.path.join("logs").join(format!("{}.log", self.manifest.variants[variant].label))
    }

    /// A file of the fork being run.
    pub(super) fn scratch(&self, extension: &str) -> PathBuf {
        self.path.join(format!(".fork.{extension}"))
    }
}

impl Failure {
    pub(super) fn entry(&self) -> Entry {
        let environment = Environment { vm_options: self.vm_options.clone(), ..Environment::default() };
        Entry {
            failure: Some(self.reason.clone()),
            environment: Some(Arc::new(environment)),
            ..Entry::new(self.id.clone(), Origin::Log, 0)
        }
    }
}

/// `None` while another process holds the lock.
pub(super) fn try_lock(path: &Path) -> std::io::Result<Option<File>> {
    let file = File::options().read(true).append(true).create(true).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}
