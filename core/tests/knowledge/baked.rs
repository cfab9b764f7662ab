//! Baked files, whole and damaged.

use keel_core::authoring::codegen::{Model, c, json_schema};
use keel_core::base::hash::hash_bytes;
use keel_core::base::{ErrorKind, NamedBytes, Random};
use keel_core::knowledge::{FieldId, Knowledge, Pipeline};

use crate::support::{build, clean, dump, read};

fn sample() -> Knowledge {
    build(&[
        r#"{"$aspects": {"S": {"N": {"type": "fixed", "default": 1}}}, "P": {"$abstract": true, "$U": {"S": {}, "L": [[1], "é"]}},
            "X": {"$inherits": "P", "$renamedFrom": "W", "R": {"$ref": "X"}, "F": 0.5}}"#,
        r#"{"X": {"F": 1.5, "L": null}}"#,
        r#"{"name": "Last"}@{"X": {"F": 2.5}, "Y": {"inherits": "P"}}"#,
    ])
}

#[test]
fn any_changed_or_missing_byte_is_refused() {
    let bytes = sample().bake();
    assert_eq!(bytes.len(), sample().baked_len());
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1 << (index % 8);
        let expected = if (8..16).contains(&index) { ErrorKind::UnsupportedVersion } else { ErrorKind::Corrupt };
        assert_eq!(Knowledge::open(&damaged).unwrap_err().kind(), expected, "byte {index}");
        assert_eq!(Knowledge::open(&bytes[..index]).unwrap_err().kind(), ErrorKind::Corrupt, "{index} bytes");
    }
}

#[test]
fn damage_under_a_matching_checksum_is_refused_or_harmless() {
    let (sound, mut random) = (sample(), Random::new(5));
    let bytes = sound.bake();
    let mut opened = 0;
    for round in 0..bytes.len() * 2 {
        let mut damaged = bytes.clone();
        damaged[24 + round % (bytes.len() - 24)] = [0, 1, 2, 9, 255, random.below(256) as u8][random.below(6) as usize];
        let checksum = hash_bytes(&damaged[24..]);
        damaged[16..24].copy_from_slice(&checksum.to_le_bytes());
        let Ok(knowledge) = Knowledge::open(&damaged).inspect_err(|it| assert_eq!(it.kind(), ErrorKind::Corrupt))
        else {
            continue;
        };
        opened += 1;
        _ = (
            dump(&knowledge),
            knowledge.changes_since(&sound),
            sound.changes_since(&knowledge),
            knowledge.conflicts().count(),
        );
        for (being, field) in
            knowledge.beings().flat_map(|being| (0..=knowledge.field_count()).map(move |it| (being, FieldId(it))))
        {
            _ = (knowledge.explain(being, field), knowledge.field_type(field), knowledge.referrers(being));
            _ = knowledge.get(being, field).map(|value| (value.key_place(), value.describe()));
        }
        if round % 16 == 0 {
            let model = Model::new(&knowledge, "Game");
            _ = (c::generate(&model), json_schema::generate(&model));
            _ = Pipeline::new().add_sources_of(&knowledge).build(&mut Default::default());
        }
    }
    assert!(opened > 100 && opened < bytes.len() * 2 - 100, "{opened}");
}

/// Keel 0.1 baked it of files in Windows-1252 and in mixed encodings, with cells and parents that read otherwise today.
const GUESSES: &[u8] = include_bytes!("baked/0.1-guesses.keel");
/// Keel 0.1 baked it of mods that make a being under another's former name.
const RENAMED: &[u8] = include_bytes!("baked/0.1-renamed.keel");

fn with_mod(baked: &[u8], json: &str) -> Knowledge {
    let mut pipeline = Pipeline::new();
    pipeline.add_lone_file(NamedBytes::new("old.keel", baked)).unwrap();
    pipeline.add_to_source("mod", NamedBytes::new("a.json", json)).build(&mut Default::default()).unwrap()
}

#[test]
fn a_file_of_0_1_keeps_its_values_alone_and_under_mods() {
    let old = Knowledge::open(GUESSES).unwrap();
    assert_eq!(
        ["Rider.Label", "Épée.Label", "Rider.Cost", "Rider.Crit", "Rider.Tint", "Rider.Flies", "Gryphon.Health.Max"]
            .map(|path| read(&old, path)),
        [r#""Éclaireur""#, r#""café""#, "15.0", r#""15%""#, "1122", r#""WAHR""#, "10"]
    );
    for bytes in [GUESSES, RENAMED] {
        let (old, built) = (Knowledge::open(bytes).unwrap(), with_mod(bytes, "{}"));
        assert!(old.bake() == bytes);
        assert_eq!((dump(&built), built.content_hash()), (dump(&old), old.content_hash()));
        assert_eq!(built.sources().len(), old.sources().len() + 1);
        let again =
            Pipeline::new().add_sources_of(&Knowledge::open(&built.bake()).unwrap()).build(&mut Default::default());
        assert_eq!(again.unwrap().content_hash(), old.content_hash());
    }
    let patch = r#"{"Unit": {"Health": {"Regen": 3}}, "Gryphon": {"Health": {"Max": {"$add": 1}}}, "Roc": {"$inherits": "Tough"}}"#;
    let modded = with_mod(GUESSES, patch);
    assert_eq!(
        ["Gryphon.Health", "Rider.Health", "Roc.Health"].map(|path| read(&modded, path)),
        [r#"{"Max":11,"Regen":3}"#, r#"{"Max":10,"Regen":3}"#, r#"{"Max":50,"Regen":3}"#]
    );
    assert_eq!(read(&with_mod(RENAMED, r#"{"Temple": {"Age": {"$add": 1}}}"#), "Temple.Age"), "6");
}

#[test]
fn a_manifest_of_a_later_release_is_refused() {
    let mut pipeline = Pipeline::new();
    pipeline.add_to_source("mod", NamedBytes::new("keel.json", r#"{"author": "", "$$before": "Base"}"#));
    let refusal = pipeline.build(&mut Default::default()).unwrap_err();
    assert!(refusal.message().contains("`$$before` is not a key that this version"), "{refusal}");
}

#[test]
fn a_mod_goes_on_top_of_a_baked_file_as_on_its_sources() {
    let mut pipeline = Pipeline::new();
    pipeline.add_lone_file(NamedBytes::new("base.keel", sample().bake())).unwrap();
    let patch = r#"{"P": {"S": {"N": {"$add": 1}}}, "Z": {"$inherits": "P"}}"#;
    pipeline.add_to_source("mod", NamedBytes::new("keel.json", r#"{"depends": "Last"}"#));
    pipeline
        .add_to_source("mod", NamedBytes::new("a.json", "replaced"))
        .add_to_source("mod", NamedBytes::new("a.json", patch));
    let knowledge = clean(&pipeline);
    assert_eq!(["X.S.N", "Z.S.N", "X.F"].map(|path| read(&knowledge, path)), ["2.0", "2.0", "2.5"]);
    assert_eq!(pipeline.add_lone_file(NamedBytes::new("a.png", "x")).unwrap_err().kind(), ErrorKind::BadData);
}

#[test]
fn the_host_may_declare_its_schema_again_over_a_baked_file() {
    let schema = |text: &str| NamedBytes::new("host", text);
    let first = r#"{"$aspects": {"S": {"N": "int"}}}"#;
    let baked = clean(Pipeline::new().declare_schema(schema(first)));
    assert!(clean(Pipeline::new().declare_schema(schema(first)).add_sources_of(&baked)).bake() == baked.bake());
    let grown = r#"{"$aspects": {"S": {"N": "int", "M": "int"}}}"#;
    assert!(clean(Pipeline::new().add_sources_of(&baked).declare_schema(schema(grown))).find_field("S.M").is_some());
}
