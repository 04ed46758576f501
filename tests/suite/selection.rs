//! Which benchmarks a change reaches, with real JMH: each kind of change must have its benchmark measured.

use crate::common::*;
use crate::java::*;
use crate::measuring::machine;
use serde_json::{Value, json};

/// Each class is used by the benchmarks of one kind of change alone.
const LIBRARY: &str = r#"
    public static class Plain {
        static int changed() { return «1|2»; }«|
        // Every later line moves, and so do the constants and the numbers of the lambdas.
        static Runnable added() { return () -> System.out.println("new"); }»
        static Object same() { java.util.function.Supplier<String> text = () -> "same"; return text.get(); }
        static int lambda() { java.util.function.IntSupplier number = () -> «1|2»; return number.getAsInt(); }
        static int limited() { return Limits.MOST; }
        public static int reflected() { return «1|2»; }
        static int threaded() { return «1|2»; }
        static int prepared() { return «1|2»; }
        static int cleared() { return «1|2»; }
        static int rare() { return «1|2»; }
        public static int rarelyReflected() { return «1|2»; }
    }
    static class Limits { static final int MOST = «1|2»; }
    static class Table { static final int[] CELLS = new int[«1|2»]; }
    static class Padded { «|long padding;» int size() { return 1; } }
    static class Root { int find() { return 1; } int size() { return 1; } }
    static class Moved extends «Object|Root» { int own() { return 1; } }
    static class Gains extends Root { «|int find() { return 2; }» }
    static class Loses extends Root { «int find() { return 2; }|» }
    static class Shrinks { «public static int shortcut() { return 1; }|» }
    static class Built { Built() { Thread.«yield|onSpinWait»(); } }
    static class Locked { static «|synchronized» int get() { return 1; } }
    static class Marked { «|@CompilerControl(CompilerControl.Mode.DONT_INLINE)» static int get() { return 1; } }
    «static class Gone { }|»
    interface Greets { default int greet() { return «1|2»; } }
    public interface Codec { int encode(); }
    public static class Fast implements Codec { public int encode() { return «1|2»; } }

    @State(Scope.Thread) public static class Prepared { @Setup public void prepare() { Plain.prepared(); } }
    @State(Scope.Thread) public static class Cleared { @TearDown public void clear() { Plain.cleared(); } }
    @Benchmark public void setUp(Prepared state) { }
    @Benchmark public void tearDown(Cleared state) { }

    long start = System.nanoTime();
    boolean isLate() { return System.nanoTime() - start > 1_500_000_000L; }
    static Object unless(java.util.concurrent.Callable<Object> work) { try { return work.call(); } catch (Exception absent) { return 0; } }
"#;

#[test]
#[ignore = "needs Java"]
fn each_kind_of_change_to_a_class_selects_the_benchmark_that_runs_it() {
    let kinds = [
        ("method", "Plain.changed()", Some("Plain.changed")),
        ("sameClass", "Plain.same()", None),
        ("nearlyRare", "start == 0 ? Plain.rare() : 0", None),
        ("lambda", "Plain.lambda()", Some("Plain.lambda$lambda$2")),
        ("initializer", "Table.CELLS", Some("Table.<clinit>")),
        ("constant", "Plain.limited()", Some("Plain.limited")),
        ("constructor", "new Built()", Some("Built.<init>")),
        ("lock", "Locked.get()", Some("Locked.get")),
        ("annotation", "Marked.get()", Some("Marked")),
        ("field", "new Padded().size()", Some("Padded")),
        ("supertype", "new Moved().own()", Some("Moved")),
        ("addedOverride", "new Gains().size()", Some("Gains")),
        ("removedOverride", "new Loses().find()", Some("Loses")),
        (
            "removedMethod",
            r#"unless(() -> Shrinks.class.getMethod("shortcut").invoke(null))"#,
            Some("Shrinks.shortcut"),
        ),
        ("removedClass", r#"unless(() -> Class.forName("lab.Speed$Gone"))"#, Some("Gone")),
        ("defaultMethod", "new Greets() { }.greet()", Some("Greets.greet")),
        ("reflection", r#"Plain.class.getMethod("reflected").invoke(null)"#, Some("Plain.reflected")),
        (
            "service",
            "java.util.ServiceLoader.load(Codec.class).iterator().next().encode()",
            Some("Fast.encode"),
        ),
        (
            "thread",
            "java.util.concurrent.CompletableFuture.supplyAsync(Plain::threaded).get()",
            Some("Plain.threaded"),
        ),
        ("rareCall", "isLate() ? Plain.rare() : 0", Some("Plain.rare")),
        (
            "rareReflection",
            r#"isLate() ? Plain.class.getMethod("rarelyReflected").invoke(null) : 0"#,
            Some("Plain.rarelyReflected"),
        ),
    ];
    let doubts = [
        ("crash", "1 / (int) (start - start)", "its probe failed"),
        ("program", r#"new ProcessBuilder("true").start().waitFor()"#, "it starts another program"),
    ];
    let methods: Vec<_> =
        kinds.iter().map(|kind| (kind.0, kind.1)).chain(doubts.map(|kind| (kind.0, kind.1))).collect();
    let (dir, _alone) = (Dir::new(), machine());
    for (side, source) in versions(&benchmarks(&methods, LIBRARY)) {
        compile(&dir, side, "Speed", &source, "");
        write(&dir, format!("{side}/META-INF/services/lab.Speed$Codec"), "lab.Speed$Fast");
    }
    let fixtures = [("setUp", "", Some("Plain.prepared")), ("tearDown", "", Some("Plain.cleared"))];
    let reached = kinds
        .iter()
        .chain(&fixtures)
        .map(|(name, _, reached)| (*name, json!(reached.map(|name| format!("lab.Speed${name}")))));
    let expected: Value = reached.chain(doubts.map(|(name, _, reason)| (name, json!(reason)))).collect();
    // From JDK 23 on, each method numbers its own lambdas.
    let found = selection(&dir, "old", "new").to_string().replace("lambda$lambda$0", "lambda$lambda$2");
    assert_eq!(serde_json::from_str::<Value>(&found).unwrap(), expected);
}

#[test]
#[ignore = "needs Java"]
fn a_dependency_counts_however_its_jar_is_packed() {
    let library = "package shop; public class Ledger { public static int changed() { return «1|2»; } public static int same() { return Page.size(); } }
        class Page { static int size() { return 1; } }";
    let methods = [("changed", "shop.Ledger.changed()"), ("same", "shop.Ledger.same()"), ("other", "1")];
    let (dir, _alone) = (Dir::new().with("sealed", "Sealed: true\n").with("extra/words.txt", "a"), machine());
    tool(&dir, "keytool -genkeypair -keyalg EC -keystore keys -storepass secret -alias a -dname CN=a");
    for (side, source) in versions(library) {
        compile(&dir, side, "Ledger", &source, "");
        tool(&dir, &format!("jar -c -f {side}-plain.jar -C {side} ."));
        tool(&dir, &format!("jar -c -f {side}-sealed.jar -m sealed -C {side} ."));
        tool(
            &dir,
            &format!("jar -c -f {side}-versions.jar -C old . --release 17 -C {side} shop/Ledger.class"),
        );
        tool(
            &dir,
            &format!(
                "jarsigner -keystore keys -storepass secret -signedjar {side}-signed.jar {side}-plain.jar a"
            ),
        );
    }
    compile(&dir, "speed", "Speed", &benchmarks(&methods, ""), "old");
    let of = |kind: &str| selection(&dir, &format!("speed:old-{kind}.jar"), &format!("speed:new-{kind}.jar"));
    assert_eq!(of("plain"), json!({"changed": "shop.Ledger.changed", "same": null, "other": null}));
    for kind in ["sealed", "signed", "versions"] {
        assert_eq!(
            of(kind),
            json!({"changed": "shop.Ledger", "same": "shop.Ledger", "other": null}),
            "{kind}"
        );
    }

    let resource = "the sides' class paths differ in words.txt";
    assert_eq!(
        selection(&dir, "speed:old", "speed:old:extra"),
        json!({"changed": resource, "same": resource, "other": resource})
    );

    // An attribute that a later compiler might add means nothing to today's JVM.
    let mut later = std::fs::read(dir.path("old/shop/Page.class")).unwrap();
    let name = memchr::memmem::find(&later, b"SourceFile").unwrap();
    later[name..name + 6].copy_from_slice(b"Future");
    let dir = dir.with("later/shop/Page.class", later);
    assert_eq!(
        selection(&dir, "speed:old", "speed:later:old"),
        json!({"changed": null, "same": "shop.Page", "other": null})
    );
}

#[test]
#[ignore = "needs Java"]
fn a_benchmark_that_reads_classes_as_data_is_measured() {
    let more = "static class Unused { int size() { return «1|2»; } }";
    let reads = [("reads", r#"Speed.class.getResource("Speed$Unused.class")"#)];
    let (dir, _alone) = (Dir::new(), machine());
    for (side, source) in versions(&benchmarks(&reads, more)) {
        compile(&dir, side, "Speed", &source, "");
    }
    assert_eq!(selection(&dir, "old", "new"), json!({"reads": "lab.Speed may read class files as data"}));
}

/// `library` has `changed`, `same`, `lambda` and `inlined`, which calls an inline function that changed.
fn check_language(compiler: &str, main_class: &str, file: &str, library: &str, lambda: &str) {
    let compiler = from_maven(&[compiler]);
    let calls = ["changed", "same", "lambda", "inlined"].map(|name| (name, format!("shop.Ledger.{name}()")));
    let (dir, _alone) = (Dir::new(), machine());
    for (side, source) in versions(library) {
        write(&dir, file, &source);
        write(&dir, format!("{side}/.keep"), "");
        tool(
            &dir,
            &format!(
                "java -XX:TieredStopAtLevel=1 -cp '{compiler}' {main_class} -classpath '{compiler}' -d {side} {file}"
            ),
        );
    }
    let methods = calls.each_ref().map(|(name, call)| (*name, call.as_str()));
    compile(&dir, "speed", "Speed", &benchmarks(&methods, ""), &format!("old:{compiler}"));
    let found = selection(&dir, &format!("speed:old:{compiler}"), &format!("speed:new:{compiler}"));
    let methods = found.to_string().replace("Ledger$.", "Ledger.").replace("shop.Ledger.", "");
    let expected = json!({"changed": "changed", "same": null, "lambda": lambda, "inlined": "inlined"});
    assert_eq!(serde_json::from_str::<Value>(&methods).unwrap(), expected);
}

#[test]
#[ignore = "needs Java"]
fn a_change_in_kotlin_selects_its_benchmarks() {
    let library = "package shop«|\n\n»
        inline fun shared() = «1|2»
        object Ledger {
            @JvmStatic fun changed(): Int = «1|2»
            @JvmStatic fun same(): Int = listOf(1, 2).map { it + 1 }.sum()
            @JvmStatic fun lambda(): Int = lazy { «1|2» }.value
            @JvmStatic fun inlined(): Int = shared()
        }";
    let (compiler, main_class) = (
        "org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.21",
        "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -no-stdlib",
    );
    check_language(compiler, main_class, "Ledger.kt", library, "lambda$lambda$0");
}

#[test]
#[ignore = "needs Java"]
fn a_change_in_scala_selects_its_benchmarks() {
    let library = "package shop«|\n\n»
object Ledger {
  inline def shared(): Int = «1|2»
  def changed(): Int = «1|2»
  def same(): Int = List(1, 2).map(_ + 1).sum
  def lambda(): Int = Option(1).map(_ + «1|2»).get
  def inlined(): Int = shared()
}";
    check_language(
        "org.scala-lang:scala3-compiler_3:3.3.7",
        "dotty.tools.dotc.Main",
        "Ledger.scala",
        library,
        "lambda$$anonfun$1",
    );
}
