//! Whether a header still declares all that a released one did.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

/// The types of 4 bytes. Any other field is, or holds, one of 8 on some platform.
const NARROW: [&str; 5] = ["uint32_t", "int32_t", "float", "KeelType", "KeelStatus"];
/// A later release may give this field a name and a meaning.
const RESERVED: &str = "uint32_t reserved";

/// What a header declares, without comments and with its blanks in one form.
#[derive(Default)]
struct Declarations {
    /// Macros, type names and functions.
    whole: BTreeSet<String>,
    /// The fields of each struct.
    structs: BTreeMap<String, Vec<String>>,
}

impl Declarations {
    fn read(header: &str) -> Self {
        let (mut found, mut open_struct, mut statement) = (Self::default(), None, String::new());
        let code: String =
            header.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect();
        let mut lines = code.lines();
        while let Some(line) = lines.next() {
            // The body of an inline function declares nothing, and may change.
            if line.starts_with("static inline") && line.ends_with('{') {
                lines.find(|line| line.starts_with('}'));
            }
            let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
            if let Some(name) = line.strip_prefix("typedef struct ").and_then(|rest| rest.strip_suffix(" {")) {
                open_struct = Some(name.to_owned());
            } else if line.starts_with('}') {
                open_struct = None;
            } else if line.starts_with("#define") && !line.starts_with("#define KEEL_VERSION ") {
                found.whole.insert(line);
            } else if !(line.is_empty() || line.starts_with('#') || line.starts_with("extern")) {
                statement = format!("{statement} {line}").trim_start().replace("( ", "(");
                let Some(ended) = statement.strip_suffix([';', '{']).map(str::to_owned) else { continue };
                statement.clear();
                match &open_struct {
                    Some(name) => found.structs.entry(name.clone()).or_default().push(ended),
                    None => _ = found.whole.insert(ended),
                }
            }
        }
        found
    }
}

fn is_narrow(field: &str) -> bool {
    !field.contains('*') && field.split(' ').next().is_some_and(|word| NARROW.contains(&word))
}

/// What is wrong with a struct's fields now, given its released ones.
fn fault_of_struct(released: &[String], now: &[String]) -> Option<String> {
    let keeps = |old: &String, new: &String| old == new || (old == RESERVED && is_narrow(new) && !new.contains('['));
    let mut kept = now.iter();
    if let Some(old) = released.iter().find(|old| !kept.next().is_some_and(|new| keeps(old, new))) {
        return Some(format!("`{old}` is gone, has changed or has moved"));
    }
    // The library refuses a size that is no multiple of the struct's alignment, as it could end inside a field.
    let is_odd = released.len() % 2 == 1 && released.iter().all(|field| is_narrow(field));
    let wide = kept.find(|field| is_odd && !is_narrow(field))?;
    Some(format!("with `{wide}`, the library would refuse the struct's released size"))
}

/// The functions that a header declares for the library to define.
pub fn functions(header: &str) -> BTreeSet<String> {
    let declared =
        Declarations::read(header).whole.into_iter().filter(|it| !it.starts_with('#') && !it.contains("inline"));
    let names = declared.filter_map(|it| Some(it.split_once('(')?.0.rsplit(' ').next()?.to_owned()));
    names.filter(|name| name.starts_with("keel_")).collect()
}

/// Fails with all that `now` has changed or dropped.
pub fn check(released: &str, now: &str) -> Result<()> {
    let (released, now) = (Declarations::read(released), Declarations::read(now));
    ensure!(!released.whole.is_empty() && !released.structs.is_empty(), "the released header declares nothing");
    let changed = released.whole.difference(&now.whole).map(|old| format!("`{old}` is gone or has changed"));
    let in_structs = released.structs.iter().filter_map(|(name, fields)| {
        let fault = fault_of_struct(fields, now.structs.get(name).map_or(&[], Vec::as_slice))?;
        Some(format!("in {name}, {fault}"))
    });
    let faults: Vec<_> = changed.chain(in_structs).collect();
    ensure!(faults.is_empty(), "keel.h may only grow:\n{}", faults.join("\n"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{check, functions};

    const RELEASED: &str = "
        #define KEEL_VERSION 1000
        /** The first. */
        #define KEEL_ONE 1
        typedef uint64_t KeelThing;
        typedef struct KeelInfo {
            uint32_t struct_size;
            /**
             * How many; or none.
             */
            uint32_t count;
            uint32_t reserved;
        } KeelInfo;
        extern \"C\" {
        KeelStatus keel_thing_get(KeelThing thing,
                                  struct KeelInfo *info);
        }";

    fn with(old: &str, new: &str) -> anyhow::Result<()> {
        assert!(RELEASED.contains(old));
        check(RELEASED, &RELEASED.replace(old, new))
    }

    #[test]
    fn every_function_of_the_first_release_is_found() {
        assert_eq!(functions(include_str!("../../../../tests/released/0.1/c/keel.h")).len(), 293);
    }

    #[test]
    fn a_header_may_grow() {
        for (old, new) in [
            ("1000", "2000"),
            ("The first.", "Other words."),
            ("thing,\n", "thing, "),
            ("uint32_t reserved;", "int32_t depth;\nuint32_t flags;"),
            ("typedef uint64_t", "#define KEEL_TWO 2\nvoid keel_more(void);\ntypedef uint64_t"),
        ] {
            assert!(with(old, new).is_ok(), "{new}");
        }
    }

    #[test]
    fn any_other_change_is_named() {
        for (old, new, named) in [
            ("KEEL_ONE 1", "KEEL_ONE 2", "KEEL_ONE 1"),
            ("uint64_t KeelThing", "uint32_t KeelThing", "uint64_t KeelThing"),
            ("keel_thing_get", "keel_thing_read", "keel_thing_get"),
            ("*info)", "*info, uint32_t more)", "keel_thing_get"),
            ("uint32_t count;", "int32_t count;", "uint32_t count"),
            ("uint32_t count;", "uint32_t first;\nuint32_t count;", "uint32_t count"),
            ("uint32_t reserved;", "", "reserved"),
            ("uint32_t reserved;", "uint64_t total;", "reserved"),
            ("uint32_t reserved;", "uint32_t reserved;\nuint32_t pad;\nuint64_t total;", "released size"),
            ("struct KeelInfo {", "struct KeelFacts {", "in KeelInfo"),
        ] {
            assert!(with(old, new).unwrap_err().to_string().contains(named), "{new}");
        }
        assert!(super::check("", RELEASED).is_err());
    }

    #[test]
    fn the_body_of_an_inline_function_is_no_promise() {
        let with = |body| format!("{RELEASED}\nstatic inline int keel_one(void) {{\n    return {body};\n}}\n");
        assert_eq!(functions(&with("keel_two()")), functions(RELEASED));
        check(&with("keel_two()"), &with("2")).unwrap();
        assert!(check(&with("2"), RELEASED).is_err());
    }
}
