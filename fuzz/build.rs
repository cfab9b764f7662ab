//! Lists every function of the C header, so that a new export is fuzzed from its first day.

use std::fmt::Write;

#[expect(dead_code, reason = "only the functions' names and parameter counts are needed here")]
#[path = "src/abi/header.rs"]
mod header;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=../include/keel.h");
    let mut list = String::from("&[\n");
    for function in header::Header::read().functions {
        let arguments: Vec<_> = (0..function.fields.len()).map(|index| format!("Word::of(words[{index}])")).collect();
        let words = if arguments.is_empty() { "_" } else { "words" };
        _ = writeln!(list, "|{words}| unsafe {{ {}({}).bits() }},", function.name, arguments.join(", "));
    }
    let folder = std::env::var_os("OUT_DIR").expect("Cargo sets it");
    std::fs::write(std::path::Path::new(&folder).join("exports.rs"), list + "]")
}
