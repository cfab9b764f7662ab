//! `ffi/mirrors.toml`, which says what the bindings call the ABI's types, joined with the ABI itself.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::source::{Abi, Constant};

pub const FILE: &str = "ffi/mirrors.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mirrors {
    /// By the prefix of their constants.
    pub enums: BTreeMap<String, Enum>,
    pub infos: BTreeMap<String, Struct>,
    pub options: BTreeMap<String, Struct>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Enum {
    pub doc: String,
    /// The lowest and the highest number that it takes of its prefix.
    only: Option<[i64; 2]>,
    pub csharp: Option<String>,
    pub flags: bool,
    /// The name and the doc of a value 0 that C# adds.
    pub zero: Option<[String; 2]>,
    /// Fields that its docs name, which are properties in C#.
    pub properties: Vec<String>,
    pub godot: Option<GodotEnum>,
    /// Where GDScript has released another number than C.
    pub godot_numbers: BTreeMap<String, i64>,
    values: BTreeMap<String, Exception>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GodotEnum {
    /// `Class.Enum`.
    pub name: String,
    pub prefix: String,
    /// The core's enum, whose variants are named as the constants are. Without one, a value is its number.
    pub core: Option<String>,
    /// The lowest and the highest number that it leaves out.
    pub except: Option<[i64; 2]>,
}

/// Where one value of an enum departs from the rules.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exception {
    pub csharp: Option<String>,
    pub core: Option<String>,
    pub godot_doc: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Struct {
    pub csharp: String,
    pub doc: Option<String>,
    /// One more parameter of an info's constructor.
    pub parameter: Option<String>,
    #[serde(default)]
    pub fields: BTreeMap<String, Member>,
}

/// Where one field departs from the rules.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Member {
    /// `type Name = default`, where each part may be left out; or `-` for no property.
    Declared(String),
    Full {
        #[serde(rename = "as", default)]
        declared: String,
        /// The expression that converts it.
        code: Option<String>,
        doc: Option<String>,
    },
}

/// One value of an enum.
pub struct Value<'a> {
    pub constant: &'a Constant,
    /// Its name after the prefix.
    pub suffix: &'a str,
    pub number: i64,
    pub exception: Exception,
}

/// The one description from which every mirror is generated.
pub struct Api {
    pub abi: Abi,
    pub mirrors: Mirrors,
}

impl Api {
    /// The enum with the longest prefix that a constant starts with.
    pub fn enum_of(&self, constant: &str) -> Option<(&String, &Enum)> {
        self.mirrors.enums.iter().rfind(|(prefix, _)| constant.starts_with(*prefix))
    }

    /// An enum's values, ascending.
    pub fn values(&self, prefix: &str) -> Result<Vec<Value<'_>>> {
        let (mirror, mut values) = (&self.mirrors.enums[prefix], Vec::new());
        for constant in self.abi.constants.iter().filter(|it| self.enum_of(&it.name).is_some_and(|of| of.0 == prefix)) {
            let number = constant.number.with_context(|| format!("{} must be a plain number", constant.name))?;
            let suffix = &constant.name[prefix.len()..];
            if mirror.only.is_none_or(|[low, high]| (low..=high).contains(&number)) {
                let exception = mirror.values.get(suffix).cloned().unwrap_or_default();
                values.push(Value { constant, suffix, number, exception });
            }
        }
        values.sort_by_key(|value| value.number);
        ensure!(!values.is_empty(), "ffi has no constant that starts with {prefix}");
        if let Some([one, other]) = values.windows(2).find(|pair| pair[0].number == pair[1].number) {
            let (one, other) = (&one.constant.name, &other.constant.name);
            bail!("{one} and {other} have one number; if they are of two enums, list the longer prefix too");
        }
        for suffix in mirror.values.keys().chain(mirror.godot_numbers.keys()) {
            ensure!(values.iter().any(|value| value.suffix == suffix), "ffi has no {prefix}{suffix}");
        }
        Ok(values)
    }
}

/// C and Rust spell as in Britain, and both engines as in America.
pub fn american(name: &str) -> String {
    let pairs = [("colour", "color"), ("centre", "center"), ("neighbour", "neighbor")];
    pairs.iter().fold(name.to_lowercase(), |name, (british, american)| name.replace(british, american))
}

/// A doc with each `code span` passed through `code`, and the text between them through `plain`.
pub fn translate(doc: &str, plain: fn(&str) -> String, code: impl Fn(&str) -> Result<String>) -> Result<String> {
    let parts = doc.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { Ok(plain(part)) } else { code(part) });
    parts.collect::<Result<_>>().with_context(|| format!("in the doc \"{doc}\""))
}

/// Refuses a name that only C has, which would mean nothing to the reader of another language's docs.
pub fn neutral(span: &str) -> Result<&str> {
    let is_of_c = span.to_lowercase().starts_with("keel_") || (span.starts_with("Keel") && !span.contains('.'));
    ensure!(!is_of_c, "only C has `{span}`; reword the doc for every language");
    Ok(span)
}
