//! The rules of merging, written as plainly as they can be, on trees of JSON with names in lower case.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json, json};

/// The model gives no reason for an error.
type Outcome<T> = Option<T>;
type Object = BTreeMap<String, Tree>;

#[derive(Clone)]
enum Tree {
    /// `steps` are what set the value, and the operators since.
    Leaf { value: Json, is_own: bool, steps: Vec<OperatorUse> },
    /// With the being that first wrote it.
    Object(Object, String),
}

#[derive(Clone)]
struct OperatorUse {
    /// None for the schema's default.
    author: Option<String>,
    operators: Json,
}

type Names = BTreeSet<String>;

/// The earlier parents and the next one, each with all its ancestors.
struct Kin<'a> {
    earlier: &'a Names,
    next: &'a Names,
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
    concepts: Names,
    /// Itself and its ancestors.
    lineage: Names,
    /// Each concept with a being of the lineage that joins it, and with one whose joining a descendant has undone.
    joins: BTreeSet<(String, String)>,
    undone: BTreeSet<(String, String)>,
    is_abstract: bool,
}

fn names(value: &Json) -> Vec<String> {
    let items = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    items.iter().filter_map(|name| name.as_str().map(str::to_lowercase)).collect()
}

/// An entry's members, with the aspects taken out of their concepts.
fn members_of(written: &Json) -> Map<String, Json> {
    let members = written.as_object().cloned().unwrap_or_default();
    let held = members.iter().filter(|(key, _)| key.starts_with('$')).filter_map(|it| it.1.as_object()).flatten();
    members.iter().chain(held).map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn needs_base(value: &Json, declared: &Json) -> bool {
    if is_operators(value) {
        return declared.get("default").is_none();
    }
    value.as_object().is_some_and(|fields| fields.iter().any(|(key, field)| needs_base(field, &declared[key])))
}

/// Whether an entry is more than a tweak.
fn defines(name: &str, written: &Json, schema: &Json) -> bool {
    let parents = names(&written["$inherits"]);
    let stands_alone = written["$abstract"] == true || ["$unit", "$item"].iter().any(|it| written[it].is_object());
    let needs_base =
        members_of(written).iter().any(|(key, it)| !key.starts_with('$') && needs_base(it, &schema["$aspects"][key]));
    written["$$ifpresent"] != true
        && !parents.iter().any(|it| it == name)
        && (!parents.is_empty() || (stands_alone && !needs_base))
}

/// Each being's entries that no policy or removal discards.
fn gather(sources: &[Source], schema: &Json) -> BTreeMap<String, Vec<Entry>> {
    let mut beings: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    let (mut removed_by, mut renamed) = (BTreeMap::new(), BTreeMap::new());
    for (source, Source { policy, files }) in sources.iter().enumerate() {
        let all: Vec<_> = files.iter().flat_map(|file| file.as_object().unwrap()).collect();
        for (index, &(mut name, written)) in all.iter().enumerate() {
            let is_present = |name: &String| beings.get(name).is_some_and(|entries| !entries.is_empty());
            let is_coming = |name: &String| all[index..].iter().any(|it| it.0 == name && defines(name, it.1, schema));
            if !is_present(name) && !is_coming(name) {
                name = renamed.get(name).copied().unwrap_or(name);
            }
            let is_conditional = written["$$ifpresent"] == true;
            let is_removed = removed_by.get(name).is_some_and(|&remover| remover < source) && !is_coming(name);
            if !written.is_null() && !is_present(name) && (is_conditional || is_removed) {
                continue;
            }
            let entries = beings.entry(name.clone()).or_default();
            if written.is_null() {
                entries.clear();
                removed_by.insert(name, source);
                continue;
            }
            renamed.extend(names(&written["$renamedfrom"]).into_iter().map(|former| (former, name)));
            let members = members_of(written);
            let patches =
                is_conditional || members.get("$inherits").is_some_and(|parents| names(parents).contains(name));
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
    ["$mul", "$add", "$remove", "$$patch", "$append"].iter().any(|operator| value.get(operator).is_some())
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
    for rule in operators["$$patch"].as_array().into_iter().flatten() {
        let matches = |item: &Json| match rule["where"].as_object() {
            Some(fields) => fields.iter().all(|(key, wanted)| item[key] == *wanted),
            None => *item == rule["where"],
        };
        value.as_array_mut()?.retain(|item| !(matches(item) && rule["set"].is_null()));
        for item in value.as_array_mut()?.iter_mut().filter(|item| matches(item)) {
            let Some(fields) = rule["set"].as_object() else {
                *item = rule["set"].clone();
                continue;
            };
            for (key, change) in fields {
                item[key] =
                    if is_operators(change) { operate(item[key].take(), change, &Json::Null)? } else { change.clone() };
            }
        }
    }
    if let Some(more) = operators.get("$append") {
        value.as_array_mut()?.extend(more.as_array()?.clone());
    }
    Some(value)
}

fn patch(object: &mut Object, key: &str, written: &Json, declared: &Json, by: (&str, bool)) -> Outcome<()> {
    let (author, appends) = by;
    let own = |value, mut steps: Vec<OperatorUse>, operators: &Json| {
        steps.push(OperatorUse { author: Some(author.to_owned()), operators: operators.clone() });
        Tree::Leaf { value, is_own: true, steps }
    };
    let result = match (object.remove(key), written) {
        (_, Json::Null) => return Some(()),
        (Some(Tree::Object(..)), _) if is_operators(written) => return None,
        (Some(Tree::Leaf { value, steps, .. }), _) if is_operators(written) => {
            own(operate(value, written, declared)?, steps, written)
        }
        (None, _) if is_operators(written) => {
            let default = OperatorUse { author: None, operators: Json::Null };
            own(operate(declared.get("default")?.clone(), written, declared)?, vec![default], written)
        }
        (before, Json::Object(fields)) if is_object(written) => {
            let (mut inner, first) = if let Some(Tree::Object(inner, first)) = before {
                (inner, first)
            } else {
                (Object::new(), author.to_owned())
            };
            fields.iter().try_for_each(|(key, value)| patch(&mut inner, key, value, &declared[key], by))?;
            Tree::Object(inner, first)
        }
        (Some(Tree::Leaf { value: Json::Array(items), is_own: true, steps }), Json::Array(more)) if appends => {
            own([items, more.clone()].concat().into(), steps, &json!({ "$append": more }))
        }
        _ => own(written.clone(), Vec::new(), &Json::Null),
    };
    object.insert(key.to_owned(), result);
    Some(())
}

fn all_by(steps: &[OperatorUse], beings: &Names) -> bool {
    steps.iter().all(|step| step.author.as_ref().is_none_or(|author| beings.contains(author)))
}

/// A tree without the parts that `beings` alone have shaped.
fn without(tree: &Tree, beings: &Names) -> Option<Tree> {
    match tree {
        Tree::Leaf { steps, .. } => (!all_by(steps, beings)).then(|| tree.clone()),
        Tree::Object(fields, first) => {
            let kept: Object =
                fields.iter().filter_map(|(key, it)| Some((key.clone(), without(it, beings)?))).collect();
            (!kept.is_empty() || !beings.contains(first)).then(|| Tree::Object(kept, first.clone()))
        }
    }
}

fn inherit(ours: &mut Object, theirs: &Object, declared: &Json, kin: Option<&Kin>) -> Outcome<()> {
    for key in ours.keys().chain(theirs.keys()).cloned().collect::<Names>() {
        let merged = match (ours.remove(&key), theirs.get(&key), kin) {
            (Some(Tree::Object(mut inner, first)), Some(Tree::Object(more, _)), _) => {
                inherit(&mut inner, more, &declared[&key], kin)?;
                Some(Tree::Object(inner, first))
            }
            (our, their, None) => their.cloned().or(our),
            (our, None, Some(kin)) => our.and_then(|our| without(&our, kin.next)),
            (Some(Tree::Leaf { steps, .. }), Some(their @ Tree::Leaf { .. }), Some(kin))
                if all_by(&steps, kin.next) =>
            {
                Some(their.clone())
            }
            (
                Some(Tree::Leaf { mut value, mut steps, is_own }),
                Some(Tree::Leaf { value: other, steps: more, .. }),
                Some(kin),
            ) if all_by(&more[..1], kin.earlier) && value.is_array() == other.is_array() => {
                for step in more.iter().filter(|&step| !all_by(std::slice::from_ref(step), kin.earlier)) {
                    value = operate(value, &step.operators, &declared[&key])?;
                    steps.push(step.clone());
                }
                Some(Tree::Leaf { value, steps, is_own })
            }
            (our, Some(their), Some(kin)) => without(their, kin.earlier).or(our),
        };
        ours.extend(merged.map(|tree| (key, tree)));
    }
    Some(())
}

fn disown(object: &mut Object) {
    for tree in object.values_mut() {
        match tree {
            Tree::Leaf { is_own, .. } => *is_own = false,
            Tree::Object(inner, _) => disown(inner),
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
        let kin = Kin { earlier: &being.lineage, next: &parent.lineage };
        inherit(
            &mut being.aspects,
            &parent.aspects,
            &schema["$aspects"],
            Some(&kin).filter(|it| !it.earlier.is_disjoint(it.next)),
        )?;
        being.lineage.extend(parent.lineage);
        being.joins.extend(parent.joins);
        being.undone.extend(parent.undone);
    }
    disown(&mut being.aspects);
    being.lineage.insert(name.to_owned());
    let mut joined = BTreeMap::new();
    for entry in entries {
        for (key, value) in &entry.members {
            match key.strip_prefix('$') {
                None => patch(&mut being.aspects, key, value, &schema["$aspects"][key], (name, entry.appends))?,
                Some("inherits" | "$ifpresent" | "renamedfrom") => {}
                Some("abstract") => being.is_abstract = value == true,
                Some(concept) => _ = joined.insert(concept.to_owned(), !value.is_null()),
            }
        }
    }
    for (concept, joins) in joined {
        match joins {
            true => _ = being.joins.insert((concept, name.to_owned())),
            false => being.undone.extend(being.lineage.iter().map(|ancestor| (concept.clone(), ancestor.clone()))),
        }
    }
    being.concepts = being.joins.difference(&being.undone).map(|join| join.0.clone()).collect();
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
        (Tree::Object(..), Some(_)) => None,
        (Tree::Object(fields, _), None) => {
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
    let all = gather(sources, schema);
    let mut result = Map::new();
    for name in all.keys() {
        let Being { mut aspects, concepts, is_abstract, .. } = resolve(name, &all, schema, 0)?;
        for given in concepts.iter().flat_map(|concept| names(&schema["$concepts"][concept]["aspects"])) {
            aspects.entry(given).or_insert(Tree::Object(Object::new(), String::new()));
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
