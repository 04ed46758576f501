//! The time that selecting takes: to probe 300 cases, and to compare two class paths of 50,000 classes.
//!
//! It needs a JDK and Maven. Each figure is that of `jmhstat run --dry-run`, for which this program starts itself,
//! so that the peak of its memory is the command's alone. Each is also given as a multiple of a plain piece of work.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const METHODS: usize = 100;
const SIZES: usize = 3;
const CLASSES: usize = 50_000;
const CHANGED_CLASSES: usize = 10;
const TURNS: usize = 5;

/// A short probe may take so many times as long as JMH takes to list its benchmarks, on each core.
const MOST_LISTINGS: f64 = 3.0;
/// Comparing may take so many times as long as unpacking both class paths.
const MOST_UNPACKINGS: f64 = 1.5;
const MOST_MEBIBYTES: f64 = 200.0;

const POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>
    <version>1</version><dependencies><dependency><groupId>org.openjdk.jmh</groupId>
    <artifactId>jmh-generator-annprocess</artifactId><version>1.37</version></dependency></dependencies></project>";

const SAMPLE: &[u8] = include_bytes!("../tests/fixtures/classes/Sample.class");

/// Runs a command in `directory`, and returns its seconds and what it printed.
fn timed(directory: &Path, program: impl AsRef<Path>, arguments: &[&str]) -> Result<(f64, String)> {
    let start = Instant::now();
    let done = Command::new(program.as_ref())
        .args(arguments)
        .current_dir(directory)
        .stdin(Stdio::null())
        .output()?;
    let printed = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    if done.status.success() { Ok((start.elapsed().as_secs_f64(), printed)) } else { Err(printed.into()) }
}

fn least(mut seconds: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..TURNS).try_fold(f64::INFINITY, |least, _| Ok(least.min(seconds()?)))
}

/// Compiles the benchmarks into `side`. The first of them adds `addend`.
fn compile(directory: &Path, side: &str, addend: u32, jmh: &str) -> Result<()> {
    let methods = (0..METHODS).map(|index| {
        format!(
            "@Benchmark public int op{index}() {{ return size + {}; }}\n",
            if index == 0 { addend } else { 1 }
        )
    });
    let sizes = Vec::from_iter((0..SIZES).map(|size| format!("\"{size}\""))).join(",");
    let source = format!(
        "package lab; import org.openjdk.jmh.annotations.*;
        @State(Scope.Thread) public class Speed {{ @Param({{{sizes}}}) int size; {} }}",
        methods.collect::<String>()
    );
    fs::write(directory.join("Speed.java"), source)?;
    let processor = "org.openjdk.jmh.generators.BenchmarkProcessor";
    timed(directory, "javac", &["-cp", jmh, "-processor", processor, "-s", ".", "-d", side, "Speed.java"])
        .map(drop)
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = memchr::memmem::find(bytes, old).expect("the sample has it");
    [&bytes[..start], new, &bytes[start + old.len()..]].concat()
}

/// Writes a jar with copies of the sample under names of their own, the first few of them `changed`.
fn write_library(path: &Path, changed: usize) -> Result<()> {
    let mut jar = zip::ZipWriter::new(BufWriter::new(File::create(path)?));
    for index in 0..CLASSES {
        let name = format!("com/example/shop/part{}/Sample{index}", index % 500);
        let constant = [&[0, name.len() as u8], name.as_bytes(), b"\x01"].concat();
        let class = replaced(SAMPLE, b"\x00\x06Sample\x01", &constant);
        jar.start_file(format!("{name}.class"), zip::write::SimpleFileOptions::default())?;
        jar.write_all(&if index < changed { replaced(&class, b"few ", b"one ") } else { class })?;
    }
    Ok(jar.finish()?.flush()?)
}

fn seconds_to_unpack(jars: &[PathBuf]) -> Result<f64> {
    let start = Instant::now();
    for jar in jars {
        let mut jar = zip::ZipArchive::new(std::io::BufReader::new(File::open(jar)?))?;
        for index in 0..jar.len() {
            jar.by_index(index)?.read_to_end(&mut Vec::new())?;
        }
    }
    Ok(start.elapsed().as_secs_f64())
}

/// The seconds and the peak MiB of a dry run, which must say `expected`.
fn dry_run(directory: &Path, sides: [String; 2], pattern: &str, expected: &str) -> Result<[f64; 2]> {
    let arguments = ["run", &sides[0], &sides[1], "--dry-run", "--", pattern];
    let (seconds, printed) = timed(directory, std::env::current_exe()?, &arguments)?;
    assert!(printed.contains(expected), "{printed}");
    let kibibytes =
        printed.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse().ok());
    Ok([seconds, kibibytes.unwrap_or(f64::NAN) / 1024.0])
}

fn measure(directory: &Path) -> Result<bool> {
    fs::write(directory.join("pom.xml"), POM)?;
    timed(directory, "mvn", &["-q", "-B", "dependency:build-classpath", "-Dmdep.outputFile=jmh"])?;
    let jmh = fs::read_to_string(directory.join("jmh"))?;
    compile(directory, "old", 1, &jmh)?;
    compile(directory, "new", 2, &jmh)?;

    let (cases, cores) = (METHODS * SIZES, std::thread::available_parallelism()?.get().min(8));
    let listing = least(|| {
        Ok(timed(directory, "java", &["-cp", &format!("old:{jmh}"), "org.openjdk.jmh.Main", "-l"])?.0)
    })?;
    let sides = ["old", "new"].map(|side| format!("{side}={side}:{jmh}"));
    let [probing, _] = dry_run(directory, sides, "Speed", &format!("{SIZES} of {cases} benchmarks"))?;
    let listings = probing / cases as f64 * cores as f64 / listing;
    println!(
        "{cases} cases on {cores} cores: {probing:.0} s, {:.2} s each, or {listings:.1} listings",
        probing / cases as f64
    );

    let jars = ["old.jar", "new.jar"].map(|name| directory.join(name));
    write_library(&jars[0], 0)?;
    write_library(&jars[1], CHANGED_CLASSES)?;
    // The dry run without the libraries shows what the rest of it takes.
    let without = || ["old", "new"].map(|side| format!("{side}={side}:{jmh}"));
    let with = || without().map(|side| format!("{side}:{}.jar", &side[..3]));
    let rest = least(|| Ok(dry_run(directory, without(), "op1$", "1 method")?[0]))?;
    let (expected, mut mebibytes) = (format!("{} methods", CHANGED_CLASSES + 1), 0.0);
    let whole = least(|| {
        dry_run(directory, with(), "op1$", &expected).map(|figures| (mebibytes = figures[1], figures[0]).1)
    })?;
    let unpackings = (whole - rest) / least(|| seconds_to_unpack(&jars))?;
    println!(
        "{CLASSES} classes a side: {:.2} s more, or {unpackings:.1} unpackings, in {mebibytes:.0} MiB",
        whole - rest
    );
    Ok(listings <= MOST_LISTINGS
        && unpackings <= MOST_UNPACKINGS
        && (mebibytes <= MOST_MEBIBYTES || mebibytes.is_nan()))
}

fn main() -> Result<ExitCode> {
    if std::env::args().nth(1).as_deref() == Some("run") {
        let exit = jmhstat::__command();
        print!("{}", fs::read_to_string("/proc/self/status").unwrap_or_default());
        return Ok(exit);
    }
    let is_fast_enough = measure(tempfile::tempdir()?.path())?;
    Ok(if is_fast_enough { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
