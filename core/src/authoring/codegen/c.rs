//! A header for C and C++.

use std::fmt::Write;

use super::identifiers::{Case, Scope, comment, identifier};
use super::{Model, Record, Shape, c_rules};

/// The keywords of both languages, and the lower-case macros and types of common headers.
pub(super) const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch cdecl char \
    char8_t char16_t char32_t class co_await co_return co_yield compl complex concept const const_cast consteval \
    constexpr constinit continue decltype default delete do double dynamic_cast else enum environ errno explicit export \
    extern false far float for friend goto hyper i386 if imaginary inline int int64_t interface linux long mips mutable \
    namespace near new noexcept noreturn not not_eq nullptr offsetof operator or or_eq pascal private protected public \
    register reinterpret_cast requires restrict return short signed size_t sizeof small static static_assert \
    static_cast stderr stdin stdout struct sun switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual uint8_t uint32_t union unix unsigned using virtual void volatile wchar_t while xor xor_eq";

/// What every header holds. A word between two `@` is a slot to fill.
const BINDER: &str = include_str!("c.template");

fn member_scope() -> Scope {
    Scope::new(Case::Snake, RESERVED.split_whitespace())
}

/// A string literal and its length. Octal escapes have a fixed length, so no letter after one joins it.
pub(super) fn literal(text: &str) -> String {
    let mut quoted = String::new();
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\{byte:03o}"),
        }
    }
    format!("\"{quoted}\", {}", text.len())
}

/// A shape's C type, and its type and mode in a layout.
fn representation(shape: &Shape<'_>) -> [&'static str; 3] {
    match shape {
        Shape::Bool => ["uint8_t", "KEEL_TYPE_U8", "KEEL_MEMBER_OPTIONAL"],
        Shape::Int => ["int64_t", "KEEL_TYPE_I64", "KEEL_MEMBER_OPTIONAL"],
        Shape::Float => ["double", "KEEL_TYPE_F64", "KEEL_MEMBER_OPTIONAL"],
        Shape::Fixed => ["KeelFixed", "KEEL_TYPE_FIXED", "KEEL_MEMBER_OPTIONAL"],
        Shape::Ref(_) => ["uint32_t", "KEEL_TYPE_U32", "KEEL_MEMBER_OPTIONAL"],
        _ => ["uint32_t", "KEEL_TYPE_U32", "KEEL_MEMBER_VALUE_ID"],
    }
}

fn note(description: &str, shape: &Shape<'_>) -> String {
    let holds = match shape {
        Shape::Bool => "A flag.".to_owned(),
        Shape::Ref(concept) => format!("A {}.", concept.unwrap_or("being")),
        Shape::Text => "The value id of a text.".to_owned(),
        Shape::Enum(values) => format!("The value id of a text: {}.", values.join(", ")),
        Shape::List(_) => "The value id of a list.".to_owned(),
        Shape::Map(_) => "The value id of a map.".to_owned(),
        Shape::Value => "A value id.".to_owned(),
        _ => String::new(),
    };
    let text = comment(&format!("{description} {holds}"));
    if text.is_empty() { text } else { format!(" /* {text} */") }
}

struct Header<'a> {
    model: &'a Model<'a>,
    /// The prefix of types and of functions.
    upper: String,
    lower: String,
    types: Scope,
    structs: String,
    /// The rows of the table of layout members.
    members: String,
    /// The type of each record so far, and the function that fills it.
    records: Vec<(String, String)>,
}

impl Header<'_> {
    /// Declares the struct of a field, inner ones first. Gives its type, and its leaves with their member paths.
    fn declare(&mut self, index: usize) -> (String, Vec<(usize, String)>) {
        let field = &self.model.fields[index];
        let Shape::Struct(inner) = &field.shape else {
            return (representation(&field.shape)[0].to_owned(), vec![(index, String::new())]);
        };
        let (mut scope, mut body, mut leaves) = (member_scope(), String::new(), Vec::new());
        for child in inner.clone() {
            let (ty, below) = self.declare(child);
            let member = &self.model.fields[child];
            let name = scope.claim(member.name);
            _ = writeln!(body, "    {ty} {name};{}", note(member.description, &member.shape));
            leaves.extend(below.into_iter().map(|(leaf, path)| (leaf, format!(".{name}{path}"))));
        }
        let ty = format!("{}{}", self.upper, self.types.claim(&self.model.path(index).join(" ")));
        _ = writeln!(self.structs, "typedef struct {ty} {{{}\n{body}}} {ty};\n", note(field.description, &field.shape));
        (ty, leaves)
    }

    fn element_type(&self, shape: &Shape<'_>) -> String {
        if let Shape::Record(index) = shape {
            self.records[*index].0.clone()
        } else {
            representation(shape)[0].to_owned()
        }
    }

    /// The call that reads the value with the id `value` into `target`.
    fn take(&self, shape: &Shape<'_>, value: &str, target: &str) -> String {
        let lower = &self.lower;
        match (shape, representation(shape)) {
            (Shape::Record(index), _) => format!("{}(data, {value}, {target})", self.records[*index].1),
            (_, [.., "KEEL_MEMBER_VALUE_ID"]) => format!("{lower}_take(data, {value}, 0, {target})"),
            (_, [_, element_type, _]) => format!("{lower}_take(data, {value}, {element_type}, {target})"),
        }
    }

    /// Declares a struct inside a list or a map, and gives the function that fills it.
    fn record(&mut self, record: &Record<'_>, functions: &mut Scope) -> String {
        let (mut scope, mut body, mut reads) = (member_scope(), String::new(), String::new());
        for field in &record.fields {
            let (name, ty) = (scope.claim(field.name), self.element_type(&field.shape));
            _ = writeln!(body, "    {ty} {name};{}", note(field.description, &field.shape));
            let value = format!("{}_member(data, value, {})", self.lower, literal(field.name));
            let take = self.take(&field.shape, &value, &format!("&item->{name}"));
            _ = writeln!(reads, "    if (status == KEEL_OK) status = {take};");
        }
        let ty = format!("{}{}", self.upper, self.types.claim(&record.label));
        let function = format!("{}_fill_{}", self.lower, functions.claim(&record.label));
        _ = writeln!(self.structs, "typedef struct {ty} {{\n{body}}} {ty};\n");
        let code = format!(
            "static inline KeelStatus {function}(const {} *data, uint32_t value, {ty} *item) {{\n    \
             KeelStatus status = KEEL_OK;\n{reads}    return status;\n}}\n\n",
            self.upper
        );
        self.records.push((ty, function));
        code
    }

    /// The accessors for the items of a list or a map, and of those inside it.
    fn items(&self, shape: &Shape<'_>, label: &str, functions: &mut Scope) -> String {
        let (Shape::List(item) | Shape::Map(item)) = shape else { return String::new() };
        let (upper, lower, name, ty) = (&self.upper, &self.lower, functions.claim(label), self.element_type(item));
        let take = self.take(item, "value", "&read");
        let accessor = |verb: &str, parameters: &str, find: &str| {
            format!(
                "static inline KeelStatus {lower}_{verb}_{name}(const {upper} *data, {parameters}, {ty} *item) {{{}\n    \
                 {ty} read;\n    uint32_t value = 0;\n    KeelStatus status = {find};\n    \
                 memset(&read, 0, sizeof read);\n    if (status == KEEL_OK) status = {take};\n    \
                 if (status == KEEL_OK) *item = read;\n    return status;\n}}\n\n",
                note("", item)
            )
        };
        let mut code =
            accessor("at", "uint32_t items, size_t index", &format!("{lower}_item(data, items, index, &value)"));
        if matches!(shape, Shape::Map(_)) {
            let find = "items ? keel_knowledge_find_value(data->knowledge, items, key, key_length, &value) : KEEL_ERROR_NOT_FOUND";
            code += &accessor("find", "uint32_t items, const char *key, size_t key_length", find);
        }
        code + &self.items(item, &format!("{label} Item"), functions)
    }

    /// Declares an aspect, and gives its accessor.
    fn aspect(&mut self, index: usize, name: &str) -> String {
        let (ty, leaves) = self.declare(index);
        for (leaf, path) in leaves {
            let [_, element_type, mode] = representation(&self.model.fields[leaf].shape);
            let offset = path.strip_prefix('.').map_or("0".to_owned(), |path| format!("offsetof({ty}, {path})"));
            _ = writeln!(self.members, "        {{{index}, {leaf}, {element_type}, {offset}, {mode}}},");
        }
        let (upper, lower, aspect) = (&self.upper, &self.lower, &self.model.fields[index]);
        let note = if matches!(aspect.shape, Shape::Struct(_)) {
            String::new()
        } else {
            note(aspect.description, &aspect.shape)
        };
        format!(
            "static inline KeelStatus {lower}_get_{name}(const {upper} *data, uint32_t being, {ty} *aspect) {{{note}\n    \
             {ty} read;\n    return {lower}_read(data, {index}, being, &read, aspect, sizeof read);\n}}\n\n"
        )
    }
}

/// A struct of ids, and the rows of the table that binds them.
fn ids<'a>(group: &str, upper: &str, names: impl Iterator<Item = (String, &'a str, usize)>) -> (String, String) {
    let (mut scope, mut members, mut rows) = (member_scope(), String::new(), String::new());
    for (label, name, parent) in names {
        let member = scope.claim(&label);
        _ = writeln!(members, "        uint32_t {member};");
        _ = writeln!(rows, "        {{{}, offsetof({upper}, {group}.{member}), {parent}}},", literal(name));
    }
    (if members.is_empty() { "        uint32_t none;\n".to_owned() } else { members }, rows)
}

/// The header. It needs `keel.h`, and compiles as C99 and as C++.
pub fn generate(model: &Model<'_>) -> String {
    // Keel's own names must not be declared again.
    let prefix = if identifier(model.name, Case::Snake) == "keel" { "KeelData" } else { model.name };
    let [upper, lower, guard] = [Case::Pascal, Case::Snake, Case::Screaming].map(|case| identifier(prefix, case));
    let (structs, members, records) = Default::default();
    let types = Scope::new(Case::Pascal, ["Name", "Member"]);
    let mut header = Header { model, upper: upper.clone(), lower: lower.clone(), types, structs, members, records };
    let mut functions = Scope::new(Case::Snake, []);
    let accessor = |index: usize| header.aspect(index, &functions.claim(model.fields[index].name));
    let accessors: String = model.aspects().map(accessor).collect();
    let [mut fillers, mut finders] = [(); 2].map(|()| Scope::new(Case::Snake, []));
    let mut items: String = model.records.iter().map(|record| header.record(record, &mut fillers)).collect();
    let fields = model.fields.iter().enumerate().map(|(index, field)| (field, model.path(index).join(" ")));
    let inner = model
        .records
        .iter()
        .flat_map(|it| it.fields.iter().map(|field| (field, format!("{} {}", it.label, field.name))));
    items.extend(fields.chain(inner).map(|(field, label)| header.items(&field.shape, &label, &mut finders)));
    items += &c_rules::generate(&model.rules, &upper, &lower, &mut header.types);

    let (beings, being_names) = ids("beings", &upper, model.beings.iter().map(|&it| (it.to_owned(), it, 0)));
    let (concepts, concept_names) = ids("concepts", &upper, model.concepts.iter().map(|&it| (it.to_owned(), it, 0)));
    let fields = model.fields.iter().enumerate();
    let fields =
        fields.map(|(index, it)| (model.path(index).join(" "), it.name, it.parent.map_or(0, |parent| parent + 1)));
    let (fields, field_names) = ids("fields", &upper, fields);

    let fill = |slot: &str| match slot {
        "Game" => upper.clone(),
        "game" => lower.clone(),
        "GAME" => guard.clone(),
        "structs" => header.structs.clone(),
        "members" => header.members.clone(),
        "accessors" => accessors.clone(),
        "items" => items.clone(),
        "beings" => beings.clone(),
        "concepts" => concepts.clone(),
        "fields" => fields.clone(),
        "being_names" => being_names.clone(),
        "concept_names" => concept_names.clone(),
        "field_names" => field_names.clone(),
        _ => model.aspects().len().max(1).to_string(),
    };
    // One pass, so that a user's text is never taken for a slot.
    BINDER
        .split('@')
        .enumerate()
        .map(|(index, piece)| if index % 2 == 0 { piece.to_owned() } else { fill(piece) })
        .collect()
}
