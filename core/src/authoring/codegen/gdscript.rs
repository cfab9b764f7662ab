//! A GDScript class of typed accessors over `KeelKnowledge`.

use std::fmt::Write;
use std::ops::Range;

use super::identifiers::{Case, Scope, comment, identifier};
use super::{Field, Model, Shape, gdscript_rules};

const TEMPLATE: &str = include_str!("gdscript.template");

/// Keywords, the members of `RefCounted`, and those of the template.
pub(super) const RESERVED_MEMBERS: &str = "and as assert await bool break breakpoint call callv class class_name connect const \
    continue disconnect elif else enum extends false float for free func get has id if in int is match namespace not \
    notification null or pass preload reference return script script_changed self set signal static super to_string tr \
    trait true unreference var void when while yield";

/// Built-in constants, and the engine's types that are written in capitals.
const RESERVED_CONSTANTS: &str = "AABB INF IP JSON JSONRPC NAN OS PI RID TAU UPNP CONNECT_DEFERRED CONNECT_PERSIST \
    CONNECT_ONE_SHOT CONNECT_REFERENCE_COUNTED NOTIFICATION_PREDELETE NOTIFICATION_POSTINITIALIZE";

/// The class of each field that has one, and of each record.
struct Classes {
    fields: Vec<String>,
    records: Vec<String>,
}

impl Classes {
    fn type_name(&self, shape: &Shape<'_>) -> String {
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Int => "int".into(),
            Shape::Float | Shape::Fixed => "float".into(),
            Shape::Text | Shape::Enum(_) => "String".into(),
            Shape::Ref(_) => "Being".into(),
            Shape::Record(index) => self.records[*index].clone(),
            // GDScript has no nested typed arrays, and typed dictionaries only from Godot 4.4 on.
            Shape::List(items) => match **items {
                Shape::Value => "Array".into(),
                Shape::List(_) => "Array[Array]".into(),
                _ => format!("Array[{}]", self.type_name(items)),
            },
            Shape::Map(_) => "Dictionary".into(),
            Shape::Value | Shape::Struct(_) => "Variant".into(),
        }
    }

    /// How the template's `_typed` is told of a shape.
    fn pattern(&self, shape: &Shape<'_>) -> String {
        match shape {
            Shape::Bool => "false".into(),
            Shape::Int => "0".into(),
            Shape::Float | Shape::Fixed => "0.0".into(),
            Shape::Text | Shape::Enum(_) => "\"\"".into(),
            Shape::Ref(_) | Shape::Record(_) => self.type_name(shape),
            Shape::List(items) => format!("[{}]", self.pattern(items)),
            Shape::Map(values) => format!("{{0: {}}}", self.pattern(values)),
            Shape::Value | Shape::Struct(_) => "null".into(),
        }
    }
}

fn member_scope() -> Scope {
    Scope::new(Case::Snake, RESERVED_MEMBERS.split_whitespace())
}

/// The script's text.
pub fn generate(model: &Model<'_>) -> String {
    let mut classes = Scope::new(Case::Pascal, []);
    let class_of = |(index, field): (usize, &Field<'_>)| match field.shape {
        Shape::Struct(_) => classes.claim(&format!("{} Fields", model.path(index).join(" "))),
        _ => String::new(),
    };
    let fields: Vec<_> = model.fields.iter().enumerate().map(class_of).collect();
    let records = model.records.iter().map(|record| classes.claim(&format!("{} Fields", record.label))).collect();
    let classes = Classes { fields, records };

    let name = identifier(model.name, Case::Pascal);
    let mut code = TEMPLATE.replace("{name}", &name);
    write_members(model, model.aspects(), &classes, &mut code);
    for (field, class) in model.fields.iter().zip(&classes.fields) {
        if let Shape::Struct(members) = &field.shape {
            _ = write!(code, "\n\nclass {class}:\n\textends View\n");
            write_members(model, members.clone(), &classes, &mut code);
        }
    }
    for (record, class) in model.records.iter().zip(&classes.records) {
        _ = write!(code, "\n\nclass {class}:\n\textends RecordView\n");
        let mut scope = member_scope();
        for field in &record.fields {
            let value = format!("_typed(_values.get({}), {})", literal(field.name), classes.pattern(&field.shape));
            write_property(field, &scope.claim(field.name), &classes.type_name(&field.shape), &value, &mut code);
        }
    }
    gdscript_rules::write(&model.rules, &name, &mut code);
    write_names("Beings", &model.beings, &mut code);
    write_names("Concepts", &model.concepts, &mut code);
    code.push_str("\n\nconst _PATHS: Array[String] = [\n");
    for index in 0..model.fields.len() {
        _ = writeln!(code, "\t{},", literal(&model.path(index).join(".")));
    }
    code + "]\n"
}

fn write_names(class: &str, names: &[&str], code: &mut String) {
    let mut scope = Scope::new(Case::Screaming, RESERVED_CONSTANTS.split_whitespace());
    _ = write!(code, "\n\nclass {class}:\n\textends RefCounted\n");
    for name in names {
        _ = writeln!(code, "\tconst {}: StringName = &{}", scope.claim(name), literal(name));
    }
}

fn write_members(model: &Model<'_>, members: Range<usize>, classes: &Classes, code: &mut String) {
    let mut scope = member_scope();
    for index in members {
        let field = &model.fields[index];
        let read = |method: &str| format!("_knowledge.{method}(id, _fields[{index}])");
        let mut type_name = classes.type_name(&field.shape);
        let value = match field.shape {
            Shape::Bool => read("get_bool"),
            Shape::Int => read("get_int"),
            Shape::Float => read("get_float"),
            Shape::Fixed => read("get_fixed"),
            Shape::Text | Shape::Enum(_) => read("get_string"),
            Shape::Ref(_) => format!("_being({})", read("get_ref")),
            Shape::List(_) if !field.is_declared => {
                type_name = "Array".into();
                format!("_knowledge.get_value(id, _fields[{index}], [])")
            }
            Shape::List(_) | Shape::Map(_) | Shape::Record(_) => {
                format!("_typed({}, {})", read("get_value"), classes.pattern(&field.shape))
            }
            Shape::Value => read("get_value"),
            Shape::Struct(_) => {
                type_name.clone_from(&classes.fields[index]);
                format!("{type_name}.new(_knowledge, _fields, id) if {} else null", read("has_value"))
            }
        };
        write_property(field, &scope.claim(field.name), &type_name, &value, code);
    }
}

fn write_property(field: &Field<'_>, name: &str, type_name: &str, value: &str, code: &mut String) {
    code.push('\n');
    if !field.description.is_empty() {
        _ = writeln!(code, "\t## {}", comment(field.description));
    }
    _ = writeln!(code, "\tvar {name}: {type_name}:\n\t\tget:\n\t\t\treturn {value}");
}

/// A string literal in plain ASCII.
pub(super) fn literal(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.to_string(),
        _ => format!("\\U{:06x}", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::knowledge::Pipeline;

    #[test]
    fn names_stay_text_and_keywords_give_way() {
        let json = r#"{"a\"\n{name}é": {"$Thing": {"Class": {"For": 1}}}, "Pi": {"$Thing": {}}}"#;
        let code = generate(&Model::new(&Pipeline::build_json(json).unwrap(), "my game"));
        let lines = [
            "class_name MyGame",
            "\tvar class_: ClassFields:",
            "\tvar for_: float:",
            "\tconst PI_: StringName = &\"Pi\"",
        ];
        assert!(lines.iter().all(|wanted| code.lines().any(|line| line == *wanted)), "{code}");
        assert!(code.contains(r#"&"a\"\U00000a{name}\U0000e9""#), "{code}");
    }
}
