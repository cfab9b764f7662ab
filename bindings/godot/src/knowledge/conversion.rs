//! From a value of a knowledge to the type of the property that takes it.

use godot::init::GdextBuild;
use godot::prelude::*;
use keel_core::knowledge::{Kind, Value};

use super::values::to_variant;
use crate::bridge::text;

/// The value converted to the type of `now`, the property's current value, if it fits.
pub fn convert(value: Value<'_>, now: &Variant) -> Option<Variant> {
    let all = |read: fn(Value<'_>) -> Option<f64>| value.items().map(read).collect::<Option<Vec<_>>>();
    let reals = || Some(all(|item| item.as_float())?.into_iter().map(|item| item as f32).collect::<Vec<_>>());
    let wholes = || value.items().map(|item| i32::try_from(item.as_int()?).ok()).collect::<Option<Vec<_>>>();
    let list = || (value.kind() == Kind::List).then(|| value.items());
    Some(match now.get_type() {
        VariantType::NIL => to_variant(value),
        VariantType::BOOL => value.as_bool()?.to_variant(),
        VariantType::INT if value.kind() == Kind::Ref => value.as_being()?.0.to_variant(),
        VariantType::INT => value.as_int()?.to_variant(),
        VariantType::FLOAT => value.as_float()?.to_variant(),
        VariantType::STRING => text(value.as_text()?).to_variant(),
        VariantType::STRING_NAME => StringName::from(&text(value.as_text()?)).to_variant(),
        VariantType::VECTOR2 => Vector2::from_array(reals()?.try_into().ok()?).to_variant(),
        VariantType::VECTOR3 => Vector3::from_array(reals()?.try_into().ok()?).to_variant(),
        VariantType::VECTOR2I => Vector2i::from_array(wholes()?.try_into().ok()?).to_variant(),
        VariantType::VECTOR3I => Vector3i::from_array(wholes()?.try_into().ok()?).to_variant(),
        VariantType::COLOR => match (value.as_text(), reals().as_deref()) {
            (Some(name), _) => Color::from_string(&text(name))?.to_variant(),
            (_, Some(&[r, g, b])) => Color::from_rgb(r, g, b).to_variant(),
            (_, Some(&[r, g, b, a])) => Color::from_rgba(r, g, b, a).to_variant(),
            _ => return None,
        },
        VariantType::DICTIONARY if value.kind() == Kind::Object => {
            // Dictionaries have types from Godot 4.4 on.
            let ask = |method| if GdextBuild::since_api("4.4") { element(now, method) } else { Some(Variant::nil()) };
            let (keys, values) = (ask("get_typed_key_builtin")?, ask("get_typed_value_builtin")?);
            let entry = |(name, item)| Some((key(name, &keys)?, convert(item, &values)?));
            like(now, value.entries().map(entry).collect::<Option<VarDictionary>>()?.to_variant())
        }
        VariantType::ARRAY => {
            let zero = element(now, "get_typed_builtin")?;
            like(now, list()?.map(|item| convert(item, &zero)).collect::<Option<VarArray>>()?.to_variant())
        }
        VariantType::PACKED_STRING_ARRAY => {
            list()?.map(|item| item.as_text().map(text)).collect::<Option<PackedStringArray>>()?.to_variant()
        }
        VariantType::PACKED_INT32_ARRAY => list().and(wholes())?.into_iter().collect::<PackedInt32Array>().to_variant(),
        VariantType::PACKED_INT64_ARRAY => {
            list()?.map(Value::as_int).collect::<Option<PackedInt64Array>>()?.to_variant()
        }
        VariantType::PACKED_FLOAT32_ARRAY => {
            list().and(reals())?.into_iter().collect::<PackedFloat32Array>().to_variant()
        }
        VariantType::PACKED_FLOAT64_ARRAY => {
            list()?.map(Value::as_float).collect::<Option<PackedFloat64Array>>()?.to_variant()
        }
        _ => return None,
    })
}

/// A value of the type that `method` says a container holds, or nil for any. Data cannot give objects.
fn element(container: &Variant, method: &str) -> Option<Variant> {
    let kind = container.call(method, &[]).try_to::<i64>().ok()?;
    (kind != i64::from(VariantType::OBJECT.ord())).then(|| godot::global::type_convert(&Variant::nil(), kind))
}

/// A field's name as a key of the type of `model`.
fn key(name: &str, model: &Variant) -> Option<Variant> {
    match model.get_type() {
        VariantType::NIL | VariantType::STRING => Some(text(name).to_variant()),
        VariantType::STRING_NAME => Some(StringName::from(&text(name)).to_variant()),
        VariantType::INT => Some(name.parse::<i64>().ok()?.to_variant()),
        _ => None,
    }
}

/// A container with the element types of `model` and the content of `content`.
fn like(model: &Variant, content: Variant) -> Variant {
    let copy = model.call("duplicate", &[]);
    copy.call("clear", &[]);
    copy.call(if model.get_type() == VariantType::ARRAY { "assign" } else { "merge" }, &[content]);
    copy
}
