//! A GDScript class of typed accessors over `KeelKnowledge`.

use std::fmt::Write;
use std::ops::Range;

use super::identifiers::{Case, Scope, comment, identifier};
use super::{Model, Shape};

const TEMPLATE: &str = include_str!("gdscript.template");

/// Keywords, the members of `RefCounted`, and those of the template.
const RESERVED_MEMBERS: &str = "and as assert await bool break breakpoint call callv class class_name connect const \
    continue disconnect elif else enum extends false float for free func get has id if in int is match namespace not \
    notification null or pass preload reference return script script_changed self set signal static super to_string tr \
    trait true unreference var void when while yield";

/// Built-in constants, and the engine's types that are written in capitals.
const RESERVED_CONSTANTS: &str = "AABB INF IP JSON JSONRPC NAN OS PI RID TAU UPNP CONNECT_DEFERRED CONNECT_PERSIST \
    CONNECT_ONE_SHOT CONNECT_REFERENCE_COUNTED NOTIFICATION_PREDELETE NOTIFICATION_POSTINITIALIZE";

/// The script's text.
pub fn generate(model: &Model<'_>) -> String {
    let mut classes = Scope::new(Case::Pascal, []);
    let class_of = |(index, field): (usize, &super::Field<'_>)| match field.shape {
        Shape::Struct(_) => classes.claim(&format!("{} Fields", model.path(index).join(" "))),
        _ => String::new(),
    };
    let classes: Vec<_> = model.fields.iter().enumerate().map(class_of).collect();

    let mut code = TEMPLATE.replace("{name}", &identifier(model.name, Case::Pascal));
    write_members(model, model.aspects(), &classes, &mut code);
    for (field, class) in model.fields.iter().zip(&classes) {
        if let Shape::Struct(members) = &field.shape {
            _ = write!(code, "\n\nclass {class}:\n\textends View\n");
            write_members(model, members.clone(), &classes, &mut code);
        }
    }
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

fn write_members(model: &Model<'_>, members: Range<usize>, classes: &[String], code: &mut String) {
    let mut scope = Scope::new(Case::Snake, RESERVED_MEMBERS.split_whitespace());
    for index in members {
        let field = &model.fields[index];
        let read = |method: &str| format!("_knowledge.{method}(id, _fields[{index}])");
        let (type_name, value) = match field.shape {
            Shape::Bool => ("bool", read("get_bool")),
            Shape::Int => ("int", read("get_int")),
            Shape::Float => ("float", read("get_float")),
            Shape::Fixed => ("float", read("get_fixed")),
            Shape::Text | Shape::Enum(_) => ("String", read("get_string")),
            Shape::Ref(_) => ("Being", format!("_being({})", read("get_ref"))),
            Shape::List(_) => ("Array", format!("_knowledge.get_value(id, _fields[{index}], [])")),
            Shape::Value => ("Variant", read("get_value")),
            Shape::Struct(_) => {
                let class = classes[index].as_str();
                (class, format!("{class}.new(_knowledge, _fields, id) if {} else null", read("has_value")))
            }
        };
        code.push('\n');
        if !field.description.is_empty() {
            _ = writeln!(code, "\t## {}", comment(field.description));
        }
        _ = writeln!(code, "\tvar {}: {type_name}:\n\t\tget:\n\t\t\treturn {value}", scope.claim(field.name));
    }
}

/// A string literal in plain ASCII.
fn literal(text: &str) -> String {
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
            "\tvar for_: int:",
            "\tconst PI_: StringName = &\"Pi\"",
        ];
        assert!(lines.iter().all(|wanted| code.lines().any(|line| line == *wanted)), "{code}");
        assert!(code.contains(r#"&"a\"\U00000a{name}\U0000e9""#), "{code}");
    }
}
