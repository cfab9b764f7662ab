//! Converts between a script's values and JSON. Reading is guided by a *model*, which is any value of the wanted type.

use godot::global::type_convert;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use keel_core::authoring::EngineType;
use keel_core::authoring::document::JsonPath;
use keel_core::authoring::json::Json;
use keel_core::authoring::limits::DEPTH;
use keel_core::base::{Error, Result};
use keel_core::{error, refuse};

use crate::bridge::{Any, text, type_name};

/// Shared references can expand exponentially long before they pass the limit on depth.
const MOST_VALUES: usize = 1 << 22;

/// A value that does not fit its model, and where it is.
pub struct Mismatch {
    pub path: JsonPath,
    pub message: String,
}

impl From<Mismatch> for Error {
    fn from(misfit: Mismatch) -> Self {
        error!(WrongType, "{}", misfit.message)
    }
}

fn is_list(kind: VariantType) -> bool {
    kind.ord() >= VariantType::ARRAY.ord()
}

fn is_null(value: &Variant) -> bool {
    value.is_nil() || (value.get_type() == VariantType::OBJECT && !value.booleanize())
}

fn converted(value: &Variant, kind: VariantType) -> Variant {
    type_convert(value, kind.ord().into())
}

/// The names of the variables that an object's script declares.
fn variables(object: &Gd<Object>) -> Vec<String> {
    let is_declared = |property: &VarDictionary| {
        let usage = property.get("usage").and_then(|usage| usage.try_to::<i64>().ok()).unwrap_or(0);
        usage.cast_unsigned() & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
    };
    let all = object.get_property_list();
    let names = all.iter_shared().filter(is_declared).filter_map(|property| Some(property.get("name")?.to_string()));
    names.filter(|name| !name.starts_with('_')).collect()
}

pub fn to_json(value: &Variant) -> Result<Json> {
    write(value, 0, &mut 0)
}

fn write(value: &Variant, depth: usize, count: &mut usize) -> Result<Json> {
    *count += 1;
    if depth > DEPTH || *count > MOST_VALUES {
        refuse!(LimitExceeded, "the value holds itself, or has over {DEPTH} levels or {MOST_VALUES} parts");
    }
    let mut inner = |item: &Variant| write(item, depth + 1, count);
    match value.get_type() {
        VariantType::NIL => Ok(Json::Null),
        VariantType::BOOL => Ok(value.to::<bool>().into()),
        VariantType::INT => Ok(value.to::<i64>().into()),
        // Keep the `.0`, so that it is read back as a float even without a model.
        VariantType::FLOAT => {
            Json::from_f64(value.to()).and_then(|_| Json::parse("", &format!("{:?}", value.to::<f64>())))
        }
        VariantType::STRING | VariantType::STRING_NAME | VariantType::NODE_PATH => Ok(value.to_string().into()),
        VariantType::DICTIONARY => {
            let entries = value.to::<AnyDictionary>();
            let member = |(key, item): (Variant, Variant)| {
                let key = Any(key);
                Ok((key.as_text().ok_or_else(|| key.mismatch("a key", "a string"))?, inner(&item)?))
            };
            entries.iter_shared().map(member).collect::<Result<Vec<_>>>().map(Json::object)
        }
        VariantType::OBJECT => match value.try_to::<Gd<RefCounted>>().map(Gd::upcast::<Object>) {
            Ok(object) if object.get_script().is_some() => {
                let member = |name: String| inner(&object.get(&name)).map(|json| (name, json));
                variables(&object).into_iter().map(member).collect::<Result<_>>().map(Json::Object)
            }
            _ if !value.booleanize() => Ok(Json::Null),
            _ => refuse!(WrongType, "JSON cannot hold a {}, only a RefCounted with a script", type_name(value)),
        },
        kind if is_list(kind) => {
            let items = Any(converted(value, VariantType::ARRAY)).items().unwrap_or_default();
            items.iter().map(|item| inner(&item.0)).collect::<Result<_>>().map(Json::List)
        }
        _ => write_engine_value(value),
    }
}

fn write_engine_value(value: &Variant) -> Result<Json> {
    use {EngineType as E, VariantType as V};
    match value.get_type() {
        V::VECTOR2 => E::Vector2.write_floats(&value.to::<Vector2>().to_array()),
        V::VECTOR3 => E::Vector3.write_floats(&value.to::<Vector3>().to_array()),
        V::VECTOR4 => E::Vector4.write_floats(&value.to::<Vector4>().to_array()),
        V::VECTOR2I => E::Vector2.write_ints(&value.to::<Vector2i>().to_array()),
        V::VECTOR3I => E::Vector3.write_ints(&value.to::<Vector3i>().to_array()),
        V::VECTOR4I => E::Vector4.write_ints(&value.to::<Vector4i>().to_array()),
        V::QUATERNION => {
            let Quaternion { x, y, z, w } = value.to();
            E::Vector4.write_floats(&[x, y, z, w])
        }
        V::COLOR => {
            let Color { r, g, b, a } = value.to();
            E::Colour.write_floats(&[r, g, b, a])
        }
        V::RECT2 => {
            let Rect2 { position, size } = value.to();
            E::Rectangle.write_floats(&[position.x, position.y, size.x, size.y])
        }
        V::RECT2I => {
            let Rect2i { position, size } = value.to();
            E::Rectangle.write_ints(&[position.x, position.y, size.x, size.y])
        }
        V::AABB => {
            let Aabb { position, size } = value.to();
            E::Bounds.write_floats(&[position.to_array(), size.to_array()].concat())
        }
        _ => refuse!(WrongType, "JSON cannot hold a {}", type_name(value)),
    }
}

fn read_engine_value(json: &Json, kind: VariantType) -> Result<Variant> {
    use {EngineType as E, VariantType as V};
    let floats = |form: E, make: fn(&[f32]) -> Variant| form.read_floats(json).map(|parts| make(&parts));
    let ints = |form: E, make: fn(&[i32]) -> Variant| form.read_ints(json).map(|parts| make(&parts));
    match kind {
        V::VECTOR2 => floats(E::Vector2, |n| Vector2::new(n[0], n[1]).to_variant()),
        V::VECTOR3 => floats(E::Vector3, |n| Vector3::new(n[0], n[1], n[2]).to_variant()),
        V::VECTOR4 => floats(E::Vector4, |n| Vector4::new(n[0], n[1], n[2], n[3]).to_variant()),
        V::VECTOR2I => ints(E::Vector2, |n| Vector2i::new(n[0], n[1]).to_variant()),
        V::VECTOR3I => ints(E::Vector3, |n| Vector3i::new(n[0], n[1], n[2]).to_variant()),
        V::VECTOR4I => ints(E::Vector4, |n| Vector4i::new(n[0], n[1], n[2], n[3]).to_variant()),
        V::QUATERNION => floats(E::Vector4, |n| Quaternion::new(n[0], n[1], n[2], n[3]).to_variant()),
        V::COLOR => floats(E::Colour, |n| Color::from_rgba(n[0], n[1], n[2], n[3]).to_variant()),
        V::RECT2 => floats(E::Rectangle, |n| Rect2::from_components(n[0], n[1], n[2], n[3]).to_variant()),
        V::RECT2I => ints(E::Rectangle, |n| Rect2i::from_components(n[0], n[1], n[2], n[3]).to_variant()),
        V::AABB => floats(E::Bounds, |n| {
            Aabb::new(Vector3::new(n[0], n[1], n[2]), Vector3::new(n[3], n[4], n[5])).to_variant()
        }),
        _ => refuse!(WrongType, "expected {}, not {}", godot::global::type_string(kind.ord().into()), json.kind()),
    }
}

/// The type of a value that has no model.
fn guess(json: &Json) -> VariantType {
    match (json, EngineType::of(json)) {
        (Json::Null, _) => VariantType::NIL,
        (Json::Bool(_), _) => VariantType::BOOL,
        (Json::Number(number), _) if number.as_str().parse::<i64>().is_ok() => VariantType::INT,
        (Json::Number(_), _) => VariantType::FLOAT,
        (Json::Text(_), _) => VariantType::STRING,
        (Json::List(_), _) => VariantType::ARRAY,
        (Json::Object(_), None) => VariantType::DICTIONARY,
        (_, Some(EngineType::Vector2)) => VariantType::VECTOR2,
        (_, Some(EngineType::Vector3)) => VariantType::VECTOR3,
        (_, Some(EngineType::Vector4)) => VariantType::VECTOR4,
        (_, Some(EngineType::Colour)) => VariantType::COLOR,
        (_, Some(EngineType::Rectangle)) => VariantType::RECT2,
        (_, Some(EngineType::Bounds)) => VariantType::AABB,
    }
}

/// A new value, which shares nothing with the model.
pub fn from_json(json: &Json, model: &Variant) -> Result<Variant, Mismatch> {
    read(json, model, &JsonPath::ROOT)
}

fn read(json: &Json, model: &Variant, path: &JsonPath) -> Result<Variant, Mismatch> {
    let misfit = |cause: Error| Mismatch { path: path.clone(), message: format!("{path}: {cause}") };
    let kind = if is_null(model) { guess(json) } else { model.get_type() };
    match (kind, json) {
        (_, Json::Null) => {
            Ok(converted(&Variant::nil(), if kind == VariantType::OBJECT { VariantType::NIL } else { kind }))
        }
        (VariantType::BOOL, Json::Bool(truth)) => Ok(truth.to_variant()),
        (VariantType::INT, Json::Number(number)) => {
            let whole = number.to_i64().ok_or_else(|| error!(WrongType, "expected a whole number, not {json}"));
            whole.map(|whole| whole.to_variant()).map_err(misfit)
        }
        (VariantType::FLOAT, Json::Number(number)) => Ok(number.to_f64().to_variant()),
        (VariantType::STRING | VariantType::STRING_NAME | VariantType::NODE_PATH, Json::Text(words)) => {
            Ok(converted(&text(words).to_variant(), kind))
        }
        (VariantType::DICTIONARY, Json::Object(members)) => read_dictionary(members, model, path),
        (VariantType::OBJECT, Json::Object(_)) => {
            let script = model.try_to::<Gd<Object>>().ok().and_then(|object| object.get_script());
            let mut object = instantiate(&script.to_variant()).map_err(misfit)?;
            for name in variables(&object) {
                let Some(member) = json.get(&name) else { continue };
                let own = object.get(&name);
                let model = if own.is_nil() { model.call("get", &[name.to_variant()]) } else { own };
                object.set(&name, &read(member, &model, &path.key(&name))?);
                // A typed variable silently refuses the dictionary that stands in for an object of unknown class.
                if matches!(member, Json::Object(_)) && is_null(&object.get(&name)) {
                    return Err(misfit(error!(
                        WrongType,
                        "`{name}` needs an object as its default, to tell its class"
                    )));
                }
            }
            Ok(object.to_variant())
        }
        (_, Json::List(items)) if is_list(kind) => {
            let item_model = item_model(model).map_err(misfit)?;
            let read = |(index, item)| read(item, &item_model, &path.index(index));
            let list = items.iter().enumerate().map(read).collect::<Result<VarArray, _>>()?.to_variant();
            Ok(if model.get_type() == VariantType::ARRAY { typed_like(model, list) } else { converted(&list, kind) })
        }
        _ => read_engine_value(json, kind).map_err(misfit),
    }
}

fn read_dictionary(members: &[(String, Json)], model: &Variant, path: &JsonPath) -> Result<Variant, Mismatch> {
    let known = model.try_to::<AnyDictionary>().ok();
    // Typed dictionaries came with Godot 4.4.
    let is_typed =
        known.is_some() && godot::init::GdextBuild::since_api("4.4") && model.call("is_typed", &[]).booleanize();
    let declared = match is_typed {
        true => blank(&model.call("get_typed_value_builtin", &[]), &model.call("get_typed_value_script", &[])),
        false => Ok(Variant::nil()),
    };
    let declared = declared.map_err(|cause| Mismatch { path: path.clone(), message: format!("{path}: {cause}") })?;
    let mut entries = VarDictionary::new();
    for (key, member) in members {
        let name = text(key).to_variant();
        let model = known.as_ref().and_then(|known| known.get(&name)).unwrap_or_else(|| declared.clone());
        // This is how settings record that a key with a default was erased.
        if *member != Json::Null || model.is_nil() {
            entries.set(&name, &read(member, &model, &path.key(key))?);
        }
    }
    Ok(if is_typed { typed_like(model, entries.to_variant()) } else { entries.to_variant() })
}

/// An array or a dictionary with the model's element types.
fn typed_like(model: &Variant, content: Variant) -> Variant {
    let copy = model.call("duplicate", &[]);
    copy.call("assign", &[content]);
    copy
}

/// A value of the type that an array declares for its items, or null.
fn item_model(list: &Variant) -> Result<Variant> {
    match list.get_type() {
        VariantType::ARRAY => blank(&list.call("get_typed_builtin", &[]), &list.call("get_typed_script", &[])),
        kind if is_list(kind) => {
            let one = converted(&Variant::nil(), kind);
            one.call("resize", &[1.to_variant()]);
            Ok(converted(&one, VariantType::ARRAY).call("front", &[]))
        }
        _ => Ok(Variant::nil()),
    }
}

fn blank(kind: &Variant, script: &Variant) -> Result<Variant> {
    match VariantType::from_ord(kind.to()) {
        VariantType::OBJECT => instantiate(script).map(|object| object.to_variant()),
        kind => Ok(converted(&Variant::nil(), kind)),
    }
}

pub fn instantiate(script: &Variant) -> Result<Gd<Object>> {
    let made = script.try_to::<Gd<Object>>().ok().and_then(|mut script| script.try_call("new", &[]).ok());
    let object = made.and_then(|made| made.try_to().ok());
    object.ok_or_else(|| error!(WrongType, "its class needs a script that compiles, with no arguments to `_init`"))
}
