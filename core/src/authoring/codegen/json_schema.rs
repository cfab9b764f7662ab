//! A JSON Schema (draft 7) of the data files, for completion and checks in editors.
//!
//! Only declared types constrain a value. Inferred ones suggest names, since a file may widen them.

use serde_json::{Map, Value as Json, json};

use super::Model;
use crate::knowledge::{Form, Knowledge, Members, Type};

/// More would only slow an editor down.
const MOST_SUGGESTED: usize = 2000;

fn definition(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// A regular expression for some names in any letter case.
fn any_case<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let letter = |letter: char| match (letter.to_lowercase().to_string(), letter.to_uppercase().to_string()) {
        _ if r"\^$.|?*+()[]{}/".contains(letter) => format!("\\{letter}"),
        (lower, upper) if lower == upper => lower,
        (lower, upper) if letter.is_ascii() => format!("[{upper}{lower}]"),
        (lower, upper) => format!("(?:{letter}|{upper}|{lower})"),
    };
    format!("^(?:{})$", names.map(|name| name.chars().map(letter).collect()).collect::<Vec<String>>().join("|"))
}

/// `bounds` are the least and the most, each with whether it is the type's own.
fn number(kind: &str, bounds: [(Json, bool); 2]) -> Json {
    let mut schema = json!({ "type": kind });
    for (key, (bound, _)) in ["minimum", "maximum"].into_iter().zip(bounds).filter(|(_, (_, is_widest))| !is_widest) {
        schema[key] = bound;
    }
    schema
}

fn properties(knowledge: &Knowledge, members: &Members) -> Map<String, Json> {
    members.as_slice().iter().map(|member| (member.name.clone(), field(knowledge, &member.ty))).collect()
}

/// A value as it may stand under a key: also `null`, or operators.
fn field(knowledge: &Knowledge, ty: &Type) -> Json {
    let mut forms = vec![value(knowledge, ty), json!({ "type": "null" })];
    match &ty.form {
        _ if !ty.declared => return forms.swap_remove(0),
        Form::Int(_) | Form::Float(_) | Form::Fixed(_) => forms.push(definition("arithmetic")),
        Form::List(_) => forms.push(definition("listOperators")),
        _ => {}
    }
    let mut schema = json!({ "anyOf": forms });
    if !ty.description.is_empty() {
        schema["description"] = json!(ty.description);
    }
    if let Some(default) = ty.default.and_then(|id| knowledge.value(id)) {
        schema["default"] = json!(default);
    }
    schema
}

fn value(knowledge: &Knowledge, ty: &Type) -> Json {
    match &ty.form {
        Form::Struct(members) if !ty.declared => json!({ "properties": properties(knowledge, members) }),
        Form::List(items) if !ty.declared => json!({ "items": value(knowledge, items) }),
        form if !ty.declared => json!({ "description": format!("Not declared; so far {}.", form.name()) }),
        Form::Unknown | Form::Any => json!({}),
        Form::Bool => json!({ "type": "boolean" }),
        Form::Int(range) => {
            number("integer", [range.start(), range.end()].map(|&it| (json!(it), it == i64::MIN || it == i64::MAX)))
        }
        Form::Float(range) => {
            number("number", [range.start(), range.end()].map(|it| (json!(it), it.abs() == f64::MAX)))
        }
        Form::Fixed(range) => {
            let shortest = |it: &crate::base::Fixed| it.to_string().parse::<f64>().unwrap_or_default();
            number("number", [range.start(), range.end()].map(|it| (json!(shortest(it)), false)))
        }
        Form::Text => json!({ "anyOf": [{ "type": "string" }, definition("reference")] }),
        Form::Ref(None) => json!({ "anyOf": [definition("name"), definition("reference")] }),
        Form::Ref(Some(concept)) => {
            let members = knowledge.members_of(concept).iter().take(MOST_SUGGESTED);
            let names: Vec<_> = members.map(|&being| knowledge.being_name(being)).collect();
            json!({ "anyOf": [{ "type": "string", "examples": names }, definition("reference")] })
        }
        Form::Enum(values) => {
            json!({ "type": "string", "pattern": any_case(values.iter()), "examples": values.iter().collect::<Vec<_>>() })
        }
        Form::List(items) => json!({ "type": "array", "items": value(knowledge, items) }),
        Form::Map(values) => {
            json!({ "type": "object", "properties": { "$description": {} }, "additionalProperties": field(knowledge, values) })
        }
        Form::Struct(members) => {
            let names = members.as_slice().iter().map(|member| member.name.as_str()).chain(["$description", "$schema"]);
            json!({ "type": "object", "properties": properties(knowledge, members), "propertyNames": { "pattern": any_case(names) } })
        }
    }
}

fn operators(operands: &[(&str, Json)]) -> Json {
    let properties: Map<_, _> = operands.iter().map(|(name, operand)| ((*name).to_owned(), operand.clone())).collect();
    let names = any_case(operands.iter().map(|it| it.0).chain(["$description"]));
    json!({ "type": "object", "properties": properties, "propertyNames": { "pattern": names }, "minProperties": 1 })
}

/// The schema, as indented JSON.
pub fn generate(model: &Model<'_>) -> String {
    let name = definition("name");
    let names = json!({ "anyOf": [name, { "type": "array", "items": name }, { "type": "null" }] });
    let mut being = json!({
        "$key": name,
        "$inherits": { "anyOf": [names, definition("listOperators")] },
        "$abstract": { "type": ["boolean", "null"] },
        "$renamedFrom": names,
        "$$ifPresent": { "type": ["boolean", "null"] },
        "$concepts": { "items": { "type": "string", "examples": model.concepts } },
        "$description": {},
    });
    for concept in &model.concepts {
        let concept_schema = json!({ "anyOf": [definition("aspects"), { "type": "null" }] });
        being.as_object_mut().map(|keys| keys.entry(format!("${concept}")).or_insert(concept_schema));
    }
    let aspects = properties(model.knowledge, model.knowledge.aspect_types());
    let section = json!({ "type": ["object", "null"] });
    let [number, list] = ["number", "array"].map(|name| json!({ "type": name }));
    let rules =
        json!({ "type": ["array", "object"], "items": { "type": "object", "properties": { "where": {}, "set": {} } } });
    // A build knows this file by its `$schema` and its definition of a being, and passes over it.
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("{} data", model.name),
        "type": ["object", "array"],
        "properties": { "$schema": {}, "$description": {}, "$aspects": section, "$concepts": section },
        "additionalProperties": { "anyOf": [definition("being"), { "type": "null" }] },
        "items": definition("being"),
        "definitions": {
            "being": { "allOf": [definition("aspects")], "properties": being },
            "aspects": { "type": "object", "properties": aspects },
            "name": { "type": ["string", "integer"], "examples": model.beings[..model.beings.len().min(MOST_SUGGESTED)] },
            "reference": { "type": "object", "properties": { "$ref": name }, "required": ["$ref"] },
            "arithmetic": operators(&[("$add", number.clone()), ("$mul", number)]),
            "listOperators": operators(&[("$append", list.clone()), ("$remove", list), ("$$patch", rules)]),
        },
    });
    format!("{schema:#}\n")
}
