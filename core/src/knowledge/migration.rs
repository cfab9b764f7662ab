//! Makes the sources of a file that Keel 0.1 baked give the values that it holds, so that mods can go on top.
//!
//! Its sheets are read by 0.1's rules. Where today's merging still gives another value, a last file sets the old one.

use std::sync::Arc;

use super::flat::{HOST, role};
use super::pipeline::StoredFile;
use super::{Kind, Knowledge, Pipeline, Value, ValueId};
use crate::base::text::TextFile;
use crate::base::{BeingId, Diagnostics};

const NAME: &str = "(values baked by Keel 0.1)";

/// Files that build to the content of `baked`, given the `files` that it holds.
pub(super) fn migrate(baked: &Knowledge, mut files: Vec<StoredFile>) -> Vec<StoredFile> {
    files.iter_mut().filter(|file| file.role == role::SHEET).for_each(|file| file.role = role::OLD_SHEET);
    let build = |files: &[StoredFile]| {
        let sources = baked.sources().map(|source| source.name);
        Pipeline::new().add_stored(sources, files.iter().cloned()).build(&mut Diagnostics::default()).ok()
    };
    let is_same = |built: &Knowledge| built.content_hash() == baked.content_hash();
    let Some(last) = baked.sources().len().checked_sub(1) else { return files };
    if let Some(built) = build(&files) {
        if is_same(&built) {
            return files;
        }
        files.push(kept(last as u32, baked.beings().filter_map(|being| entry(baked, being, Some(&built)))));
    }
    let patched = build(&files);
    if patched.as_ref().is_some_and(is_same) {
        return files;
    }
    // No patch can restore the old list of beings, so the resolved beings replace the sources, without their parents.
    let mut flat: Vec<_> =
        files.iter().filter(|file| file.source == HOST || file.role == role::MANIFEST).cloned().collect();
    let schema =
        baked.value(ValueId(1)).into_iter().flat_map(Value::entries).map(|(key, value)| member(key, &json(value)));
    flat.push(kept(0, schema.chain(baked.beings().filter_map(|being| entry(baked, being, None)))));
    // A reference to a former name dangled in 0.1, but always resolves today, so no patch can restore that.
    if patched.is_none() || build(&flat).is_some_and(|built| is_same(&built)) { flat } else { files }
}

fn kept(source: u32, members: impl Iterator<Item = String>) -> StoredFile {
    let text = format!("{{\n{}\n}}", members.collect::<Vec<_>>().join(",\n"));
    StoredFile { source, role: role::KEPT, text: Arc::new(TextFile::new(NAME, text)) }
}

/// The patch that turns a being of `built` into that of `baked`. `None` if they are equal.
fn entry(baked: &Knowledge, being: BeingId, built: Option<&Knowledge>) -> Option<String> {
    let name = baked.being_name(being)?;
    let twin = built.and_then(|built| Some((built, built.find_being(name)?)));
    let wanted = baked.sorted_concept_names(being);
    let present = twin.map(|(built, twin)| built.sorted_concept_names(twin)).unwrap_or_default();
    let left = present.iter().filter(|concept| !wanted.contains(concept));
    let mut members: Vec<_> = left.map(|concept| member(&format!("${concept}"), "null")).collect();
    if wanted.iter().any(|concept| !present.contains(concept)) {
        members.push(member("$concepts", &serde_json::json!(wanted.as_slice()).to_string()));
    }
    let former: Vec<&str> = baked.former_names(being).filter(|_| twin.is_none()).collect();
    if !former.is_empty() {
        members.push(member("$renamedFrom", &serde_json::json!(former).to_string()));
    }
    members.extend(changes(baked.being(being)?, twin.and_then(|(built, twin)| built.being(twin))));
    (!members.is_empty()).then(|| member(name, &object(members)))
}

/// The members of a patch that turns one object into the `wanted` one.
fn changes(wanted: Value<'_>, present: Option<Value<'_>>) -> Vec<String> {
    let mut others: foldhash::HashMap<_, _> = present.into_iter().flat_map(Value::entries).collect();
    let mut members = Vec::new();
    for (key, value) in wanted.entries() {
        let patch = match others.remove(key) {
            Some(other) if [value, other].map(Value::kind) == [Kind::Object; 2] => {
                Some(changes(value, Some(other))).filter(|inner| !inner.is_empty()).map(object)
            }
            other => Some(json(value)).filter(|text| other.is_none_or(|other| json(other) != *text)),
        };
        members.extend(patch.map(|patch| member(key, &patch)));
    }
    let surplus = present.into_iter().flat_map(Value::entries).filter(|(key, _)| others.contains_key(key));
    members.extend(surplus.map(|(key, _)| member(key, "null")));
    members
}

/// A value as a data file writes it. Unlike a dump, it keeps references and every digit of fixed point.
fn json(value: Value<'_>) -> String {
    match value.kind() {
        Kind::Ref => object(vec![member("$ref", &value.to_string())]),
        Kind::Fixed => value.as_fixed().unwrap_or_default().to_string(),
        Kind::List => format!("[{}]", value.items().map(json).collect::<Vec<_>>().join(", ")),
        Kind::Object => object(value.entries().map(|(key, value)| member(key, &json(value))).collect()),
        _ => value.to_string(),
    }
}

fn member(key: &str, value: &str) -> String {
    format!("{}: {value}", serde_json::json!(key))
}

fn object(members: Vec<String>) -> String {
    format!("{{{}}}", members.join(", "))
}
