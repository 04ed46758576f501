//! Does for a compiled module what its build left undone, so that JMH can run it.
//!
//! JMH runs classes that its generator writes, and finds them in a list. Many builds leave that to an annotation
//! processor, which javac no longer runs unasked from JDK 23 on, and which never sees Kotlin. JMH's other
//! generator works on class files, so it serves every language and needs nothing of the build.

use super::description::Compiled;
use super::failure::{MAJOR_VERSION_OFFSET, Unbuilt};
use super::maven;
use super::sources::files_in;
use super::workshop::Workshop;
use crate::error::{Error, Result};
use crate::jmh::catalogue::LIST;
use crate::jvm::{ClassPath, Jdk, MANIFEST, VERSIONS, class_file};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

const GENERATOR: &str = "org.openjdk.jmh.generators.bytecode.JmhBytecodeGenerator";
const BENCHMARK: &[u8] = b"Lorg/openjdk/jmh/annotations/Benchmark;";

/// An older JMH lacks what a run needs, and gives way to the newer one.
const OLDEST_JMH: [u32; 2] = [1, 21];
const NEWER_JMH: &str = "1.37";

/// The minor version of a class that uses Java's preview features.
const PREVIEW: u16 = 65535;

/// javac has long stopped compiling for anything older.
const OLDEST_RELEASE: u32 = 8;

struct Class {
    /// Such as `shop/Speed$Inner`.
    name: String,
    superclass: Option<String>,
    is_abstract: bool,
    release: u32,
    is_preview: bool,
    bytes: Vec<u8>,
}

impl Class {
    /// A class that a later Java has made unreadable is still handed to the generator.
    fn of(file: &str, bytes: Vec<u8>) -> Option<Self> {
        let name = file.strip_suffix(".class").filter(|name| !name.starts_with("META-INF"))?.to_owned();
        let [minor, major] =
            [4, 6].map(|place| Some(u16::from_be_bytes([*bytes.get(place)?, *bytes.get(place + 1)?])));
        let (superclass, is_abstract) = class_file::heading(&bytes).unzip();
        Some(Self {
            name,
            superclass,
            is_abstract: is_abstract == Some(true),
            release: u32::from(major?).saturating_sub(MAJOR_VERSION_OFFSET),
            is_preview: minor? == PREVIEW,
            bytes,
        })
    }
}

/// JMH's own subclasses of a benchmark's class lie in a package `jmh_generated`, or in `generated` under an older JMH.
fn is_generated(file: &str) -> bool {
    file.rsplit_once("generated/").is_some_and(|(_, class)| class.contains("_jmh"))
}

/// The classes in these entries that have benchmarks, of their own or by inheritance.
fn classes_with_benchmarks(entries: &[PathBuf]) -> Result<Vec<Class>> {
    let mut others = Vec::new();
    for entry in entries {
        let files = ClassPath::files_in(entry, |name| name.ends_with(".class") && !is_generated(name))?;
        others.extend(files.into_iter().filter_map(|(file, bytes)| Class::of(&file, bytes)));
    }
    let mut found: Vec<Class> =
        others.extract_if(.., |class| memchr::memmem::find(&class.bytes, BENCHMARK).is_some()).collect();
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|class| Some(class.name.clone())) {
        found.extend(others.extract_if(.., |class| class.superclass == parent));
        next += 1;
    }
    found.retain(|class| !class.is_abstract);
    Ok(found)
}

/// Completes the module that is the build's `number`th.
pub(super) fn complete(
    workshop: &Workshop<'_>,
    compiled: &mut Compiled,
    number: usize,
) -> Result<(), Unbuilt> {
    let directory = workshop.beside.join(format!("module-{number}"));
    compiled.module.class_path.retain(|entry| entry.exists());
    compiled.own_entries.retain(|entry| entry.exists());
    let mut classes = classes_with_benchmarks(&compiled.own_entries)?;
    if !classes.is_empty() {
        if classes.iter().any(|class| class.is_preview) {
            compiled.module.jvm_flags.insert(0, "--enable-preview".to_owned());
        }
        let class_path = ClassPath::open(compiled.module.class_path.clone())?;
        let mut version = jmh_version(&class_path);
        let lists = class_path.resources(LIST).concat();
        match version.take_if(|version| is_too_old(version)) {
            Some(old) => replace_jmh(workshop, compiled, &old)?,
            None => {
                classes.retain(|class| !lists.contains(&format!(" {} ", class.name.replace(['/', '$'], "."))))
            }
        }
        let has_generator = class_path.has(&format!("{}.class", GENERATOR.replace('.', "/")));
        if !classes.is_empty() && compiled.generator.is_empty() && !has_generator {
            compiled.generator =
                fetch_generator(workshop, compiled, version.as_deref().unwrap_or(NEWER_JMH))?;
        }
        if !classes.is_empty() {
            generate(workshop, compiled, &classes, &directory)?;
        }
    }
    for (index, entry) in compiled.module.class_path.iter_mut().enumerate() {
        if entry.join(VERSIONS).is_dir() {
            *entry = pack_as_multi_release(entry, &directory.join(format!("entry-{index}.jar")))?;
        }
    }
    Ok(())
}

fn jmh_version(class_path: &ClassPath) -> Option<String> {
    let properties = class_path.resources("jmh.properties").into_iter().next()?;
    Some(properties.lines().find_map(|line| line.strip_prefix("jmh.version="))?.trim().to_owned())
}

fn is_too_old(version: &str) -> bool {
    version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok()).lt(OLDEST_JMH)
}

fn fetch_generator(
    workshop: &Workshop<'_>,
    compiled: &Compiled,
    version: &str,
) -> Result<Vec<PathBuf>, Unbuilt> {
    let directory =
        compiled.module.directory.as_ref().and_then(|directory| directory.strip_prefix(&workshop.root).ok());
    maven::fetch_generator(workshop, directory.unwrap_or(Path::new("")), version)
}

/// Puts the newer JMH before the old one, and forgets what the old one generated.
fn replace_jmh(workshop: &Workshop<'_>, compiled: &mut Compiled, old: &str) -> Result<(), Unbuilt> {
    compiled.generator = fetch_generator(workshop, compiled, NEWER_JMH)?;
    let is_jmh = |entry: &PathBuf| {
        entry.file_name().is_some_and(|name| {
            ["jmh-core-", "jopt-simple-"].iter().any(|start| name.to_string_lossy().starts_with(start))
        })
    };
    compiled.module.class_path.retain(|entry| !is_jmh(entry));
    compiled.module.class_path.extend(compiled.generator.iter().filter(|entry| is_jmh(entry)).cloned());
    for list in compiled.own_entries.iter().map(|entry| entry.join(LIST)).filter(|list| list.is_file()) {
        fs::remove_file(list)?;
    }
    compiled.remarks.push(format!(
        "the project's JMH {old} is too old to be measured with, so JMH {NEWER_JMH} ran its benchmarks"
    ));
    Ok(())
}

/// Generates and compiles JMH's code for `classes`, and puts it first on the module's class path.
fn generate(
    workshop: &Workshop<'_>,
    compiled: &mut Compiled,
    classes: &[Class],
    directory: &Path,
) -> Result<(), Unbuilt> {
    let [chosen, sources, output] = ["chosen", "sources", "classes"].map(|name| directory.join(name));
    // The generator loads every class that it is given, and a test's may need what is not there.
    for class in classes {
        let file = chosen.join(format!("{}.class", class.name));
        fs::create_dir_all(file.parent().unwrap_or(&chosen)).and_then(|()| fs::write(&file, &class.bytes))?;
    }
    let java = compiled.module.java.clone().or_else(|| Some(workshop.java_home.as_ref()?.join("bin/java")));
    let jdk = Jdk::inspect(java.as_deref())?;
    let class_path = std::env::join_paths(compiled.module.class_path.iter().chain(&compiled.generator))
        .map_err(Error::usage)?;
    let preview = classes.iter().any(|class| class.is_preview).then_some("--enable-preview");

    let mut generator = Command::new(&jdk.java);
    generator
        .args(preview)
        .args(["-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp"])
        .arg(&class_path)
        .arg(GENERATOR);
    workshop.run("JMH's generator", generator.args([&chosen, &sources, &output]).current_dir(directory))?;

    let files: BTreeSet<String> = files_in(&sources)
        .iter()
        .map(|file| format!("\"{}\"\n", file.to_string_lossy().replace('\\', "/")))
        .collect();
    fs::write(directory.join("files.txt"), String::from_iter(files))?;
    let release = classes.iter().map(|class| class.release).fold(OLDEST_RELEASE, u32::max).to_string();
    let mut javac = Command::new(
        jdk.tool("javac").ok_or_else(|| Unbuilt::because("this Java has no javac; install a full JDK"))?,
    );
    javac.args(preview).args([
        "-J-XX:TieredStopAtLevel=1",
        "-proc:none",
        "-implicit:none",
        "-nowarn",
        "-encoding",
        "UTF-8",
    ]);
    javac
        .args(["-source", &release, "-target", &release, "-cp"])
        .arg(class_path)
        .arg("-d")
        .arg(&output)
        .arg("@../files.txt");
    workshop.run("javac", javac.current_dir(&sources))?;
    compiled.module.class_path.insert(0, output.clone());
    compiled.own_entries.insert(0, output);
    Ok(())
}

/// The JVM passes over the classes for later releases of Java unless they lie in a jar that says that it has them.
fn pack_as_multi_release(classes: &Path, jar: &Path) -> Result<PathBuf> {
    fs::create_dir_all(jar.parent().unwrap_or(jar))?;
    let mut writer = zip::ZipWriter::new(File::create(jar).map_err(Error::io(jar))?);
    let manifest = (MANIFEST.to_owned(), b"Manifest-Version: 1.0\nMulti-Release: true\n".to_vec());
    for (name, bytes) in [manifest].into_iter().chain(ClassPath::files_in(classes, |name| name != MANIFEST)?)
    {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).map_err(Error::usage)?;
        writer.write_all(&bytes)?;
    }
    writer.finish().map_err(Error::usage)?;
    Ok(jar.to_owned())
}
