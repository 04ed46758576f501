//! A program that uses every public item of the release at `de2f91f`, with the types that it had there.
//! It must keep compiling and passing unchanged.

use jmhstat::{
    Comparison, Error, ErrorKind, Format, Interval, Note, Options, Outcome, Reader, Report, Results, Verdict,
};
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

fn is_shareable<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_serialisable<T: serde::Serialize>() {}
fn is_a_value<T: Clone + PartialEq>() {}

#[test]
fn types_keep_their_traits() {
    fn is_a_key<T: Copy + Ord + Hash>() {}
    fn is_an_error<T: std::error::Error + From<std::io::Error>>() {}
    fn has_a_default<T: Default + Clone>() {}
    let _ = [
        is_shareable::<Report>,
        is_shareable::<Comparison>,
        is_shareable::<Results>,
        is_shareable::<Options>,
    ];
    let _ = [is_shareable::<Reader>, is_shareable::<Error>, is_shareable::<Note>, is_shareable::<Format>];
    let _ = [is_serialisable::<Report>, is_serialisable::<Comparison>, is_serialisable::<Interval>];
    let _ = [is_serialisable::<Note>, is_serialisable::<Verdict>, is_serialisable::<Outcome>];
    let _ = [is_a_value::<Options>, is_a_value::<Note>, is_a_value::<Interval>, is_a_value::<ErrorKind>];
    let _ = [has_a_default::<Results>, has_a_default::<Reader>, has_a_default::<Options>];
    let _ = [is_a_key::<Verdict>, is_an_error::<Error>];

    use Verdict::*;
    let verdicts = [Failed, Regressed, Missing, Suspect, Improved, Untested, Added, Inconclusive, Ok];
    assert!(verdicts.is_sorted() && verdicts[3].name() == "suspect");
    let formats = [
        Format::Text,
        Format::Markdown,
        Format::Json,
        Format::Csv,
        Format::Html,
        Format::Junit,
        Format::Github,
    ];
    assert_eq!(
        ["txt", "md", "json", "csv", "html", "xml", "github"].map(|name| name.parse::<Format>().unwrap()),
        formats
    );
    assert_eq!(
        [Outcome::Passed, Outcome::Failed, Outcome::Undecided].map(|outcome| outcome as u8),
        [0, 1, 2]
    );
    let kinds = [ErrorKind::Io, ErrorKind::NotJmh, ErrorKind::Empty, ErrorKind::Malformed, ErrorKind::Usage];
    assert_eq!(kinds.map(|kind| kind as u8), [0, 1, 2, 3, 4]);
}

#[test]
fn functions_keep_their_signatures_and_their_meaning() -> Result<(), Error> {
    let reader: Reader = Reader::new().without_profiles();
    let table = |score: &str| {
        format!("Benchmark (n) Mode Cnt Score Error Units\nOven.fire 5 avgt 25 {score} ± 0.100 ms/op")
    };
    let mut base: Results = Results::default().labelled("base");
    base.merge(reader.read("a", table("10.000").as_bytes())?);
    let inputs = [base, reader.read("b", table("20.000").as_bytes())?.labelled(String::from("new"))];
    assert_eq!(inputs[0].scores().collect::<Vec<(&str, Option<f64>)>>(), [("Oven.fire", Some(10.0))]);
    assert!(inputs[0].failures().collect::<Vec<(&str, &str)>>().is_empty() && inputs[0].notes().is_empty());

    let options: Options =
        Options::from_toml("forks = 5")?.baseline("base").alpha(0.01).threshold(0.1).budget("new", 0.5);
    let report: Report = jmhstat::compare(&inputs, &options)?;
    assert_eq!((report.outcome(), report.passed(), report.baseline()), (Outcome::Failed, false, "base"));
    let (incidents, notes): (&[String], &[Note]) = (report.incidents(), report.notes());
    assert!(incidents.is_empty() && notes.is_empty());
    assert!(
        report.verdict_line().starts_with("FAILED") && report.render(Format::Csv).starts_with("benchmark,")
    );
    assert!(matches!(
        report.overall("new"),
        Some((Interval { low: Some(_), high: Some(_), .. }, Verdict::Regressed))
    ));

    let row: &Comparison = &report.comparisons()[0];
    assert_eq!(
        (row.benchmark(), row.mode(), row.metric(), row.variant()),
        ("Oven.fire", "avgt", "score", "new")
    );
    assert_eq!((row.params().collect::<Vec<_>>(), row.threads()), (vec![("n", "5")], None::<u32>));
    assert!(
        row.fails()
            && row.verdict() == Verdict::Regressed
            && (row.overhead().unwrap().estimate - 1.0).abs() < 1e-9
    );

    let growth = jmhstat::compare_against(&inputs, &inputs, &Options::default())?;
    let note: &Note = &growth.comparisons()[0].notes()[0];
    assert!(note.code() == "forks-assumed" && !note.message().is_empty());

    let refusal: Error = jmhstat::compare(&inputs, &Options::default().metric("absent")).unwrap_err();
    assert_eq!((refusal.kind(), refusal.line()), (ErrorKind::Usage, None::<u64>));
    assert_eq!(reader.open("no/such/file").unwrap_err().kind(), ErrorKind::Io);
    Ok(())
}
