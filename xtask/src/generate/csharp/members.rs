//! The rules that turn a field of a C struct into a property of C#.

use anyhow::{Context, Result, bail};
use heck::ToPascalCase;

use crate::generate::mirrors::{self, Api, Member, american};
use crate::generate::source::{Field, Struct};

/// The ways in which a doc says that a `u32` is a flag.
const FLAG_OPENINGS: [&str; 4] = ["Whether ", "1 if ", "1 while ", "A flag: "];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    FromNative,
    ToNative,
}

pub struct Property {
    pub field: String,
    pub csharp_type: String,
    pub name: String,
    pub default: Option<String>,
    pub doc: String,
}

/// What `mirrors.toml` says of a field.
#[derive(Default)]
struct Given<'a> {
    is_hidden: bool,
    csharp_type: Option<&'a str>,
    name: Option<&'a str>,
    default: Option<&'a str>,
    code: Option<&'a str>,
    doc: Option<&'a str>,
}

impl<'a> Given<'a> {
    fn of(member: &'a Member) -> Self {
        let (declared, code, doc) = match member {
            Member::Declared(declared) => (declared, None, None),
            Member::Full { declared, code, doc } => (declared, code.as_deref(), doc.as_deref()),
        };
        let (head, default) = declared.split_once('=').map_or((&**declared, None), |it| (it.0, Some(it.1.trim())));
        let (csharp_type, name) = match head.split_whitespace().collect::<Vec<_>>()[..] {
            [csharp_type, name] => (Some(csharp_type), Some(name)),
            [name] if name.starts_with(char::is_uppercase) => (None, Some(name)),
            [csharp_type] => (Some(csharp_type), None),
            _ => (None, None),
        };
        Self { is_hidden: declared == "-", csharp_type, name, default, code, doc }
    }
}

/// A struct's properties, and the statements that convert them.
pub fn list(api: &Api, source: &Struct, mirror: &mirrors::Struct, to: Direction) -> Result<(Vec<Property>, String)> {
    let (mut properties, mut conversions) = (Vec::new(), String::new());
    let added = mirror.fields.keys().filter(|name| source.field(name).is_none());
    for name in added.chain(source.fields.iter().map(|field| &field.name)) {
        let (field, given) = (source.field(name), mirror.fields.get(name).map(Given::of).unwrap_or_default());
        if given.is_hidden || (!mirror.fields.contains_key(name) && is_bookkeeping(source, name)) {
            field.with_context(|| format!("there is no field `{name}`"))?;
            conversions.extend(given.code.map(|code| format!("raw.{name} = {code};\n")));
            continue;
        }
        let missing = || format!("`{name}` is no field, so it needs a type, code and a doc");
        let is_optional = source.field(&format!("has_{name}")).is_some();
        let csharp_type = match given.csharp_type {
            Some(given) => given.to_owned(),
            None => usual_type(api, field.with_context(missing)?)? + if is_optional { "?" } else { "" },
        };
        let doc = given.doc.or(field.map(|field| &*field.doc)).with_context(missing)?;
        let property = Property {
            field: name.clone(),
            name: given.name.map_or_else(|| american(name).to_pascal_case(), str::to_owned),
            default: given.default.map(str::to_owned),
            doc: if csharp_type == "bool" { as_question(doc) } else { doc.to_owned() },
            csharp_type,
        };
        conversions += &match (to, given.code) {
            (Direction::FromNative, Some(code)) => format!("{} = {code};\n", property.name),
            (Direction::FromNative, None) => from_native(&property, field.with_context(missing)?, is_optional),
            (Direction::ToNative, Some(code)) => format!("raw.{name} = {code};\n"),
            (Direction::ToNative, None) => to_native(&property, field.with_context(missing)?, is_optional),
        };
        properties.push(property);
    }
    Ok((properties, conversions))
}

/// A field that only describes the struct or another field.
fn is_bookkeeping(source: &Struct, name: &str) -> bool {
    let is_pointer = |name: &str| source.field(name).is_some_and(|field| field.rust_type.starts_with('*'));
    let measured = ["_length", "_count", "_stride"].iter().find_map(|ending| name.strip_suffix(ending));
    name == "struct_size"
        || name.starts_with("reserved")
        || name.strip_prefix("has_").is_some_and(|other| source.field(other).is_some())
        || measured.is_some_and(|stem| is_pointer(stem) || is_pointer(&format!("{stem}s")))
}

/// The type of C# that wraps one of C's aliases.
pub fn wrapper(rust_type: &str) -> Option<&'static str> {
    Some(match rust_type {
        "KeelFixed" => "Fixed",
        "KeelDate" => "GameDate",
        "KeelKnowledge" => "Knowledge",
        "KeelCalendar" => "GameCalendar",
        _ => return None,
    })
}

fn usual_type(api: &Api, Field { name, rust_type, doc }: &Field) -> Result<String> {
    let named_enum = doc.split('`').find_map(|span| api.mirrors.enums.get(span.strip_suffix('*')?)?.csharp.as_deref());
    Ok(match (&**rust_type, wrapper(rust_type)) {
        ("KeelFixed" | "KeelDate", Some(value)) => value,
        (_, Some(handle)) => return Ok(format!("{handle}?")),
        ("u32", _) if FLAG_OPENINGS.iter().any(|opening| doc.starts_with(opening)) => "bool",
        ("u32", _) => named_enum.unwrap_or(if name.ends_with("_count") { "int" } else { "uint" }),
        ("i32", _) => "int",
        ("u64" | "i64", _) => "long",
        ("f64", _) => "double",
        ("*c_char", _) => "string?",
        _ => bail!("no rule covers `{name}: {rust_type}`; list it as \"-\", and convert it by hand in `Complete`"),
    }
    .to_owned())
}

fn as_question(doc: &str) -> String {
    let rest = FLAG_OPENINGS.iter().find_map(|opening| doc.strip_prefix(opening));
    rest.map_or_else(|| doc.to_owned(), |rest| format!("Whether {rest}"))
}

/// The type that the generated imports give a field.
fn native_type(field: &Field) -> &'static str {
    match &*field.rust_type {
        "u32" => "uint",
        "i32" => "int",
        "u64" => "ulong",
        "f64" => "double",
        _ => "long",
    }
}

fn from_native(Property { csharp_type, name, .. }: &Property, field: &Field, is_optional: bool) -> String {
    let raw = format!("raw.{}", field.name);
    let value = match csharp_type.trim_end_matches('?') {
        "bool" => format!("{raw} != 0"),
        "Fixed" => format!("Fixed.FromBits({raw})"),
        "GameDate" => format!("new GameDate({raw})"),
        same if same == native_type(field) => raw,
        other => format!("({other}){raw}"),
    };
    let absent = if is_optional { format!("raw.has_{} == 0 ? null : ", field.name) } else { String::new() };
    format!("{name} = {absent}{value};\n")
}

fn to_native(Property { csharp_type, name, .. }: &Property, field: &Field, is_optional: bool) -> String {
    let is_nullable = is_optional && csharp_type.ends_with('?');
    let value = if is_nullable { format!("{name}.GetValueOrDefault()") } else { name.clone() };
    let converted = match (csharp_type.trim_end_matches('?'), native_type(field)) {
        ("bool", _) => format!("Calls.Flag({value})"),
        ("Fixed", _) => format!("{value}.Bits"),
        ("GameDate", _) => format!("{value}.Hours"),
        ("string", _) => format!("arena.Text({name}, out raw.{}_length)", field.name),
        _ if wrapper(&field.rust_type).is_some() => format!("{name}?.Handle ?? 0"),
        ("int", "uint") => format!("Calls.Count({value}, nameof({name}))"),
        ("long", "ulong") => format!("Calls.Whole({value}, nameof({name}))"),
        (given, native) if given == native => value,
        (_, native) => format!("({native}){value}"),
    };
    let presence = if is_nullable { format!("Calls.Flag({name}.HasValue)") } else { "1".to_owned() };
    let presence = if is_optional { format!("raw.has_{} = {presence};\n", field.name) } else { String::new() };
    format!("{presence}raw.{} = {converted};\n", field.name)
}
