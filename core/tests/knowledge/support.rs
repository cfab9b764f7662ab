use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::knowledge::{Knowledge, Pipeline, Value};

/// A pipeline with a source for each JSON text. One that starts with `MANIFEST@` has that manifest.
pub fn pipeline(sources: &[&str]) -> Pipeline {
    let mut pipeline = Pipeline::new();
    for (index, source) in sources.iter().enumerate() {
        let (manifest, data) = source.split_once('@').unwrap_or(("", source));
        let files = vec![NamedBytes::new("keel.json", manifest), NamedBytes::new(format!("{index}.json"), data)];
        pipeline.add_source(&format!("s{index}"), files);
    }
    pipeline
}

/// Builds what must have no fault at all.
#[track_caller]
pub fn clean(pipeline: &Pipeline) -> Knowledge {
    let mut diagnostics = Diagnostics::default();
    let built = pipeline.build(&mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    built.unwrap()
}

#[track_caller]
pub fn build(sources: &[&str]) -> Knowledge {
    clean(&pipeline(sources))
}

/// A being or one of its fields as compact JSON, or `absent`.
pub fn read(knowledge: &Knowledge, path: &str) -> String {
    let mut names = path.split('.');
    let being = knowledge.find_being(names.next().unwrap());
    let by_name = being.and_then(|being| names.try_fold(knowledge.being(being)?, |value, key| value.get(key)));
    if let Some((_, field)) = path.split_once('.') {
        let by_id = being.zip(knowledge.find_field(field)).and_then(|(being, field)| knowledge.get(being, field));
        assert_eq!(by_id.map(|value| value.id()), by_name.map(|value| value.id()), "{path}");
        if let (Some(being), Some(field)) = (being, knowledge.find_field(field)) {
            let scalars = |value: Value<'_>| Some((value.kind(), value.as_float(), value.as_bool(), value.as_being()));
            assert_eq!(knowledge.read(being, field, "anything", scalars).ok(), by_name.and_then(scalars), "{path}");
        }
    }
    by_name.map_or("absent".to_owned(), |value| value.to_string())
}

pub fn concepts(knowledge: &Knowledge, being: &str) -> String {
    let ids = knowledge.concepts_of(knowledge.find_being(being).unwrap()).iter();
    ids.map(|&id| knowledge.concept_name(id).unwrap()).collect::<Vec<_>>().join(" ")
}

/// A pipeline of one source with these files.
pub fn files(files: &[(&str, &str)]) -> Pipeline {
    let mut pipeline = Pipeline::new();
    pipeline.add_source("base", files.iter().map(|&(name, text)| NamedBytes::new(name, text)).collect());
    pipeline
}

/// Each diagnostic as `[code] line`. The build must fail exactly if one is an error.
#[track_caller]
pub fn faults(pipeline: &Pipeline) -> Vec<String> {
    let mut diagnostics = Diagnostics::default();
    assert_eq!(pipeline.build(&mut diagnostics).is_err(), diagnostics.error_count() > 0);
    diagnostics.as_slice().iter().map(|fault| format!("[{}] {fault}", fault.code)).collect()
}

/// Checks that there is one diagnostic, which holds each of the pieces between ` .. `.
#[track_caller]
pub fn only_fault(pipeline: &Pipeline, pieces: &str) {
    let found = faults(pipeline);
    assert!(
        found.len() == 1 && pieces.split(" .. ").all(|piece| found[0].contains(piece)),
        "wanted {pieces}: {found:#?}"
    );
}

pub fn dump(knowledge: &Knowledge) -> String {
    serde_json::to_string(knowledge).unwrap()
}
