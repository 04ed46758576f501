//! Bad input and bad surroundings.

use crate::common::*;
use jmhstat::{Format, Options, Reader};
use std::process::Stdio;

#[test]
fn bad_input_exits_2_with_its_name_and_the_cause() {
    let mut rng = fastrand::Rng::with_seed(1);
    let deep = format!(r#"[{{"benchmark": "a.b", "params": {{"a": {}"#, "[".repeat(200_000));
    for (content, cause) in [
        (Vec::new(), "is empty"),
        (b"Dear all,\nit got slower.".to_vec(), "not JMH output"),
        ((0..100_000).map(|_| rng.u8(..)).collect(), "binary"),
        (data("runs/mixed.json").as_bytes()[..3000].to_vec(), "cut short"),
        (br#"{"name": "left-pad"}"#.to_vec(), "not JMH's JSON"),
        ("[".repeat(200_000).into_bytes(), "not JMH's JSON"),
        (deep.into_bytes(), "limit"),
        (vec![b'x'; 17 << 20], "longer than the limit"),
    ] {
        Dir::new()
            .with("odd.txt", content)
            .run("gate odd.txt $DATA/nmt-table.txt")
            .ends(2, &["odd.txt", cause]);
    }
    Dir::new().run("gate absent.log").ends(2, &["absent.log"]);
}

#[test]
fn an_endless_stream_of_other_text_is_refused_at_a_limit() {
    let error = Reader::new().read("yes", std::io::repeat(b'\n')).unwrap_err().to_string();
    assert!(error.starts_with("yes: ") && error.contains("limit of 5000000 lines"), "{error}");
}

#[test]
fn a_huge_file_is_refused_at_a_limit_and_is_not_held_whole() {
    let dir = Dir::new().with("stacks", "a.B.c;a.B.d 12\n".repeat(1000)).with("line", "x".repeat(5000));
    for (name, size) in [("stacks", 2 << 30), ("line", 2 << 30), ("line", 40 << 30)] {
        std::fs::File::options().append(true).open(dir.path(name)).unwrap().set_len(size).unwrap();
        for command in ["gate", "profile"] {
            dir.run(&format!("{command} {name}")).ends(2, &[name, "limit of"]);
        }
    }
}

#[test]
fn a_closed_pipe_keeps_the_gates_exit_code() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(
        Dir::new().command("gate $DATA/nmt-table.txt").stdout(Stdio::from(writer)).output().unwrap(),
    );
    assert_eq!((ran.code, &*ran.err), (1, ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    Ran::from(Dir::new().command("compare $DATA/nmt-table.txt").stdout(full).output().unwrap())
        .ends(2, &["stdout", "space"]);
}

#[test]
fn a_run_cut_anywhere_never_passes_for_the_whole() {
    for name in ["runs/warmup-forks.log", "runs/warmup-forks.json"] {
        let (text, reader) = (data(name), Reader::new());
        let whole = reader.read("whole", text.as_bytes()).unwrap();
        let last_result = text.rfind("Result \"").or(text.rfind(']')).unwrap();
        for cut in
            (0..last_result).step_by(7).filter_map(|end| reader.read("cut", &text.as_bytes()[..end]).ok())
        {
            let report = jmhstat::compare(&[whole.clone(), cut], &Options::default());
            assert!(
                !report.is_ok_and(|report| report.passed() || report.render(Format::Text).contains("PASSED"))
            );
        }
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    jmhstat("completions bash").ends(0, &["--fork-noise", "--max-forks"]);
    let dir = Dir::new();
    dir.run("man pages").ends(0, &[]);
    assert!(dir.read("pages/jmhstat-gate.1").contains("threshold"));
}
