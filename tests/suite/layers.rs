//! Keeps the modules in the order that `docs/architecture.md` gives them.

use crate::common::ROOT;
use regex::Regex;
use std::path::Path;

/// The modules in the manual's table, the lowest first.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let first_cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let names = first_cells.flat_map(|cell| cell.split(['`', ',', ' ']));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// What `code` names at the top of the crate, other than `module` and those below it.
fn uses_from_above(code: &str, module: &str, layers: &[String]) -> Vec<String> {
    let allowed = &layers[..=layers.iter().position(|layer| layer == module).expect(module)];
    let path = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let named = code.flat_map(|line| path.captures_iter(line)).map(|found| found[1].to_owned());
    named.filter(|name| !allowed.contains(name)).collect()
}

#[test]
fn no_module_uses_one_above_it() {
    let (layers, sources) = (layers(), Path::new(ROOT).join("src"));
    let mut faults = Vec::new();
    for file in walkdir::WalkDir::new(&sources).into_iter().map(|entry| entry.unwrap().into_path()) {
        let relative = file.strip_prefix(&sources).unwrap();
        let module = relative.with_extension("").iter().next().unwrap_or_default().display().to_string();
        if file.extension().is_none_or(|extension| extension != "rs") || ["lib", "main"].contains(&&*module) {
            continue;
        }
        // Enough steps of `super` lead to the top of the crate too.
        let depth = relative.iter().count() - usize::from(relative.ends_with("mod.rs"));
        let to_the_top = Regex::new(&format!(r"(?m)^(pub\S* )?use (super::){{{depth}}}")).unwrap();
        let code = std::fs::read_to_string(&file).unwrap();
        let names = uses_from_above(&to_the_top.replace_all(&code, "use crate::"), &module, &layers);
        faults.extend(names.iter().map(|name| format!("{} uses crate::{name}", relative.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_use_from_above_is_found_however_it_is_written() {
    let code =
        "use crate::stats::Mean;\nlet x = crate::report::f(crate::Reader);\nuse crate::{cli};\n// crate::git";
    assert_eq!(uses_from_above(code, "model", &layers()), ["report", "Reader", "{"]);
}
