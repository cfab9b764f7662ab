//! The rules of merging, written as plainly as they can be, on trees of JSON with names in lower case.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json, json};

/// The model gives no reason for an error.
type Outcome<T> = Option<T>;
type Object = BTreeMap<String, Tree>;

#[derive(Clone)]
enum Tree {
    Leaf { value: Json, is_own: bool },
    Object(Object),
}

pub struct Source {
    pub policy: &'static str,
    /// Each file is an object of beings.
    pub files: Vec<Json>,
}

#[derive(Clone)]
struct Entry {
    source: usize,
    appends: bool,
    members: Map<String, Json>,
}

#[derive(Clone, Default)]
struct Being {
    aspects: Object,
    concepts: BTreeSet<String>,
    is_abstract: bool,
}

fn names(value: &Json) -> Vec<String> {
    let items = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    items.iter().filter_map(|name| name.as_str().map(str::to_lowercase)).collect()
}

/// Each being's entries that no policy or removal discards, with the aspects taken out of their concepts.
fn gather(sources: &[Source]) -> BTreeMap<String, Vec<Entry>> {
    let mut beings: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for (source, Source { policy, files }) in sources.iter().enumerate() {
        for (name, written) in files.iter().flat_map(|file| file.as_object().unwrap()) {
            let entries = beings.entry(name.clone()).or_default();
            let Some(written) = written.as_object() else {
                entries.clear();
                continue;
            };
            let mut members = written.clone();
            members.extend(
                written
                    .iter()
                    .filter(|(key, _)| key.starts_with('$'))
                    .filter_map(|it| it.1.as_object())
                    .flatten()
                    .map(|(key, value)| (key.clone(), value.clone())),
            );
            let patches = members.get("$inherits").is_some_and(|parents| names(parents).contains(name));
            if *policy == "replace" && !patches {
                entries.retain(|entry| entry.source == source);
            } else if *policy == "overlay" && !patches {
                for entry in entries.iter_mut().filter(|entry| entry.source < source) {
                    entry.members.retain(|key, _| key.starts_with('$') || members.get(key).is_none_or(is_operators));
                }
            }
            entries.push(Entry { source, appends: *policy == "fieldPatch", members });
        }
    }
    beings.retain(|_, entries| !entries.is_empty());
    beings
}

fn is_operators(value: &Json) -> bool {
    ["$mul", "$add", "$remove", "$append"].iter().any(|operator| value.get(operator).is_some())
}

fn is_object(value: &Json) -> bool {
    value.is_object() && !is_operators(value) && value.get("$ref").is_none()
}

fn operate(mut value: Json, operators: &Json, declared: &Json) -> Outcome<Json> {
    for operator in ["$mul", "$add"].into_iter().filter(|operator| operators.get(operator).is_some()) {
        let (a, b) = (value.as_f64()?, operators[operator].as_f64()?);
        let result = if operator == "$mul" { a * b } else { a + b };
        let is_int = declared["type"] == "int";
        if is_int && a.fract() != 0.0 {
            return None;
        }
        let stays_whole = declared.is_null() && value.is_i64() && operators[operator].is_i64();
        value = if is_int || stays_whole { json!(result.round() as i64) } else { json!(result) };
    }
    if let Some(unwanted) = operators.get("$remove") {
        value.as_array_mut()?.retain(|item| !unwanted.as_array().unwrap().contains(item));
    }
    if let Some(more) = operators.get("$append") {
        value.as_array_mut()?.extend(more.as_array()?.clone());
    }
    Some(value)
}

fn patch(object: &mut Object, key: &str, written: &Json, declared: &Json, appends: bool) -> Outcome<()> {
    let own = |value| Tree::Leaf { value, is_own: true };
    let result = match (object.remove(key), written) {
        (_, Json::Null) => return Some(()),
        (Some(Tree::Object(_)), _) if is_operators(written) => return None,
        (Some(Tree::Leaf { value, .. }), _) if is_operators(written) => own(operate(value, written, declared)?),
        (None, _) if is_operators(written) => own(operate(declared.get("default")?.clone(), written, declared)?),
        (before, Json::Object(fields)) if is_object(written) => {
            let mut inner = if let Some(Tree::Object(inner)) = before { inner } else { Object::new() };
            fields.iter().try_for_each(|(key, value)| patch(&mut inner, key, value, &declared[key], appends))?;
            Tree::Object(inner)
        }
        (Some(Tree::Leaf { value: Json::Array(items), is_own: true }), Json::Array(more)) if appends => {
            own([items, more.clone()].concat().into())
        }
        _ => own(written.clone()),
    };
    object.insert(key.to_owned(), result);
    Some(())
}

fn inherit(object: &mut Object, parent: &Object) {
    for (key, tree) in parent {
        match (object.entry(key.clone()).or_insert(Tree::Object(Object::new())), tree) {
            (slot, Tree::Leaf { value, .. }) => *slot = Tree::Leaf { value: value.clone(), is_own: false },
            (Tree::Object(inner), Tree::Object(more)) => inherit(inner, more),
            (slot, Tree::Object(more)) => {
                let mut inner = Object::new();
                inherit(&mut inner, more);
                *slot = Tree::Object(inner);
            }
        }
    }
}

fn resolve(name: &str, all: &BTreeMap<String, Vec<Entry>>, schema: &Json, depth: usize) -> Outcome<Being> {
    let entries = all.get(name).filter(|_| depth <= all.len())?;
    let mut parents: Vec<String> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some(written) = entry.members.get("$inherits") else { continue };
        let mut earlier = if entry.appends && written.is_array() { Vec::new() } else { std::mem::take(&mut parents) };
        for parent in names(written) {
            (all.contains_key(&parent) && (parent != name || index > 0)).then_some(())?;
            if parent == name { parents.append(&mut earlier) } else { parents.push(parent) }
        }
    }
    let mut being = Being::default();
    for parent in parents {
        let parent = resolve(&parent, all, schema, depth + 1)?;
        inherit(&mut being.aspects, &parent.aspects);
        being.concepts.extend(parent.concepts);
    }
    for entry in entries {
        for (key, value) in &entry.members {
            match key.strip_prefix('$') {
                None => patch(&mut being.aspects, key, value, &schema["$aspects"][key], entry.appends)?,
                Some("inherits") => {}
                Some("abstract") => being.is_abstract = value == true,
                Some(concept) if value.is_null() => _ = being.concepts.remove(concept),
                Some(concept) => _ = being.concepts.insert(concept.to_owned()),
            }
        }
    }
    Some(being)
}

fn unlinked(value: &Json) -> Json {
    match value {
        Json::Array(items) => items.iter().map(unlinked).collect(),
        _ => value.get("$ref").unwrap_or(value).clone(),
    }
}

/// Checks a value against its declaration, and fills in the defaults.
fn finish(tree: &Tree, declared: &Json, is_final: bool) -> Outcome<Json> {
    match (tree, declared["type"].as_str()) {
        (Tree::Leaf { value, .. }, None) => declared.is_null().then(|| unlinked(value)),
        (Tree::Leaf { value, .. }, Some("float")) => Some(json!(value.as_f64()?)),
        (Tree::Leaf { value, .. }, Some("int")) => {
            let whole = value.as_f64().filter(|number| number.fract() == 0.0)? as i64;
            (!is_final || declared["min"].as_i64().is_none_or(|min| whole >= min)).then(|| json!(whole))
        }
        (Tree::Leaf { value, .. }, Some(_)) => value.is_array().then(|| unlinked(value)),
        (Tree::Object(_), Some(_)) => None,
        (Tree::Object(fields), None) => {
            let defaults = declared
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(key, it)| Some((key.clone(), it.get("default")?.clone())));
            let mut result: Map<_, _> = defaults.collect();
            for (key, field) in fields {
                (declared.is_null() || !declared[key].is_null()).then_some(())?;
                result.insert(key.clone(), finish(field, &declared[key], is_final)?);
            }
            Some(result.into())
        }
    }
}

/// What `keel dump` would print, or nothing if the data has an error.
pub fn build(schema: &Json, sources: &[Source]) -> Outcome<Json> {
    let all = gather(sources);
    let mut result = Map::new();
    for name in all.keys() {
        let Being { mut aspects, concepts, is_abstract } = resolve(name, &all, schema, 0)?;
        for given in concepts.iter().flat_map(|concept| names(&schema["$concepts"][concept]["aspects"])) {
            aspects.entry(given).or_insert(Tree::Object(Object::new()));
        }
        let mut being = json!({ "$concepts": concepts });
        for (key, aspect) in &aspects {
            being[key] = finish(aspect, &schema["$aspects"][key], !is_abstract)?;
        }
        if !is_abstract {
            (!concepts.is_empty()).then_some(())?;
            result.insert(name.clone(), being);
        }
    }
    Some(result.into())
}
