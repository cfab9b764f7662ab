//! Between the values of a knowledge and those of a script.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::knowledge::{Kind, Value, limits};
use keel_core::refuse;

use crate::bridge::{Any, text, type_name};

/// A reference becomes the name of its being, as a `StringName`.
pub fn to_variant(value: Value<'_>) -> Variant {
    let string = || text(value.as_text().unwrap_or_default());
    match value.kind() {
        Kind::Null => Variant::nil(),
        Kind::Bool => value.as_bool().unwrap_or_default().to_variant(),
        Kind::Int => value.as_int().unwrap_or_default().to_variant(),
        Kind::Float | Kind::Fixed => value.as_float().unwrap_or_default().to_variant(),
        Kind::Text => string().to_variant(),
        Kind::Ref => StringName::from(&string()).to_variant(),
        Kind::List => value.items().map(to_variant).collect::<VarArray>().to_variant(),
        Kind::Object => {
            let mut entries = VarDictionary::new();
            value.entries().for_each(|(key, item)| entries.set(&text(key).to_variant(), &to_variant(item)));
            entries.to_variant()
        }
    }
}

/// The text of a data file: JSON as it is, or else a `Dictionary` or an `Array` written out.
pub fn to_json(data: &Any) -> Result<Vec<u8>> {
    if let Some(json) = data.as_text() {
        return Ok(json.into_bytes());
    }
    if !matches!(data.0.get_type(), VariantType::DICTIONARY | VariantType::ARRAY) {
        return Err(data.mismatch("the data", "JSON text, a Dictionary or an Array"));
    }
    let mut json = String::new();
    write(data, 0, &mut json)?;
    Ok(json.into_bytes())
}

// Godot's own writer rounds floats, and logs an engine error for an array that holds itself.
fn write(value: &Any, depth: usize, out: &mut String) -> Result<()> {
    if depth > limits::DEPTH {
        refuse!(LimitExceeded, "the data is nested more than {} deep, or holds itself", limits::DEPTH);
    }
    if out.len() > limits::INPUT_BYTES {
        refuse!(LimitExceeded, "the data comes to more than {} bytes", limits::INPUT_BYTES);
    }
    let quoted = |text: String| serde_json::Value::String(text).to_string();
    match value.0.get_type() {
        VariantType::NIL => out.push_str("null"),
        VariantType::BOOL | VariantType::INT => out.push_str(&value.0.to_string()),
        VariantType::FLOAT => match value.0.to::<f64>() {
            number if number.is_finite() => out.push_str(&format!("{number:?}")),
            number => refuse!(InvalidArgument, "data cannot hold {number}"),
        },
        VariantType::STRING | VariantType::STRING_NAME => out.push_str(&quoted(value.0.to_string())),
        VariantType::DICTIONARY => {
            out.push('{');
            for (key, item) in value.entries().unwrap_or_default() {
                out.push_str(&quoted(key.as_text().ok_or_else(|| key.mismatch("a key", "a string"))?));
                out.push(':');
                write(&item, depth + 1, out)?;
                out.push(',');
            }
            out.push('}');
        }
        _ => {
            let unpacked = || Any(value.0.try_to_relaxed::<VarArray>().ok()?.to_variant()).items();
            let Some(items) = value.items().or_else(unpacked) else {
                refuse!(WrongType, "data cannot hold {}", type_name(&value.0));
            };
            out.push('[');
            for item in &items {
                write(item, depth + 1, out)?;
                out.push(',');
            }
            out.push(']');
        }
    }
    Ok(())
}
