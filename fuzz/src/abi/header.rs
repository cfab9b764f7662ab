//! The functions and structs of `keel.h`, in the form that cbindgen gives them.

const TEXT: &str = include_str!("../../../include/keel.h");

/// A function's parameters, or a struct's fields.
pub struct Record {
    pub name: String,
    pub fields: Vec<Field>,
    pub returns_status: bool,
}

pub struct Field {
    pub name: String,
    /// Without `const`, `struct` and `*`.
    pub kind: String,
    pub is_pointer: bool,
    pub is_const: bool,
}

pub struct Header {
    pub functions: Vec<Record>,
    structs: Vec<Record>,
    handles: Vec<String>,
}

/// Stands for the type of the one callback.
pub const CALLBACK: &str = "Callback";

impl Header {
    pub fn read() -> Self {
        let code: String = TEXT.split("/*").map(|part| part.split_once("*/").map_or(part, |it| it.1)).collect();
        let declared = code.split("static inline").next().unwrap_or_default();
        let lines: Vec<_> = declared.lines().filter(|line| !line.starts_with(['#', '/'])).collect();
        let mut code = lines.join(" ").replace("extern \"C\" {", "");
        let start = code.find("(*price)").expect("the header declares the cost callback");
        let end = start + code[start..].find("),").expect("a parameter follows the callback");
        code.replace_range(start..=end, &format!("{CALLBACK} price"));

        let structs = code.split("typedef struct ").skip(1).filter_map(|rest| {
            let (name, body) = rest.split_once('}')?.0.split_once(" {")?;
            Some(Record { name: name.into(), fields: fields(body, ';'), returns_status: false })
        });
        let functions = code.split(';').filter_map(|statement| {
            let (start, parameters) = statement.strip_suffix(')')?.split_once('(')?;
            let (result, name) = start.trim().split_once(' ')?;
            Some(Record { name: name.into(), fields: fields(parameters, ','), returns_status: result == "KeelStatus" })
        });
        let handles = code.split(';').filter_map(|statement| statement.trim().strip_prefix("typedef uint64_t "));
        Self { functions: functions.collect(), structs: structs.collect(), handles: handles.map(Into::into).collect() }
    }

    /// A struct that starts with its size. The head of a value does not, and counts as a wide number.
    pub fn find_struct(&self, kind: &str) -> Option<&Record> {
        self.structs.iter().find(|record| record.name == kind && kind != "KeelRuleValue")
    }

    pub fn is_handle(&self, kind: &str) -> bool {
        self.handles.iter().any(|handle| handle == kind)
    }
}

/// An array in a struct counts as so many fields.
fn fields(list: &str, separator: char) -> Vec<Field> {
    let mut fields = Vec::new();
    for declaration in list.split(separator) {
        let words: Vec<_> = declaration.split([' ', '*']).filter(|word| !word.is_empty()).collect();
        let [.., kind, name] = words[..] else { continue };
        let (name, count) = name.trim_end_matches(']').split_once('[').unwrap_or((name, "1"));
        let (is_pointer, is_const) = (declaration.contains('*'), words[0] == "const");
        let field = |_| Field { name: name.into(), kind: kind.into(), is_pointer, is_const };
        fields.extend((0..count.parse().expect("an array has a plain length")).map(field));
    }
    fields
}

/// The bytes in a value that is no struct.
pub fn width(kind: &str) -> usize {
    match kind {
        "void" | "char" | "uint8_t" => 1,
        "uint32_t" | "int32_t" | "KeelType" | "KeelStatus" | "float" => 4,
        "KeelRuleValue" => 16,
        "size_t" => size_of::<usize>(),
        _ => 8,
    }
}

impl Field {
    pub fn width(&self) -> usize {
        if self.is_pointer { size_of::<usize>() } else { width(&self.kind) }
    }

    /// Whether it says how many elements the arrays before it have.
    pub fn is_count(&self) -> bool {
        let counts = ["count", "capacity", "length", "size"].iter().any(|end| self.name.ends_with(end));
        counts && self.kind == "size_t" && !self.is_pointer && !self.is_stride()
    }

    pub fn is_stride(&self) -> bool {
        self.name.ends_with("stride") || self.name == "signal_array_size"
    }
}

impl Record {
    /// A struct has no hidden padding.
    pub fn size(&self) -> usize {
        self.fields.iter().map(Field::width).sum()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}
