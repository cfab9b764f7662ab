use std::hint::black_box;
use std::sync::Arc;

use keel_core::authoring::codegen::{Model, c, csharp, gdscript, json_schema};
use keel_core::base::{BeingId, Fixed, NamedBytes};
use keel_core::fsm::{ASPECT, Machine};
use keel_core::knowledge::{Binding, FieldId, Knowledge, Layout, Pipeline, Presence, Scalar, Value};
use keel_core::map::{EdgeList, Map, MapOptions};
use keel_core::time::Calendar;
use serde::de::IgnoredAny;

use super::{calendar, machine, map, verdict};
use crate::Dice;

/// Inheritance can expand a small input greatly. A larger knowledge is skipped, since it would slow the fuzzer down.
const MOST_BYTES_USED: usize = 1 << 18;

/// Builds files whose folders are their sources. Those in `host` are the host's schema.
pub fn build(files: &[NamedBytes]) -> Option<Knowledge> {
    let mut pipeline = Pipeline::new();
    pipeline.accept_extension("yaml").unwrap();
    for file in files {
        match file.name.split_once('/').unwrap_or(("base", &file.name)) {
            ("host", _) => pipeline.declare_schema(file.clone()),
            (source, name) => pipeline.add_to_source(source, NamedBytes::new(name, &*file.bytes)),
        };
    }
    let foreign: Vec<_> = pipeline.foreign_files().map(|file| file.bytes.to_vec()).collect();
    foreign.into_iter().enumerate().for_each(|(index, json)| pipeline.supply(index, json).unwrap());
    verdict(|found| pipeline.build(found))
}

/// Checks the invariants of a built knowledge, which a forged baked file need not have, and then uses it.
pub fn run_built(built: Knowledge, dice: &mut Dice) {
    if built.baked_len() > MOST_BYTES_USED {
        return;
    }
    let baked = built.bake();
    let opened = Knowledge::open(&baked).expect("a baked file should open");
    assert_eq!((opened.content_hash(), opened.changes_since(&built).len()), (built.content_hash(), 0));
    for (being, name) in opened.beings().zip(opened.being_names()) {
        assert_eq!(opened.find_being(name), Some(being));
        assert!(opened.concepts_of(being).iter().all(|&concept| opened.members(concept).contains(&being)));
    }
    if dice.one_in(4) {
        let again = Pipeline::new().add_sources_of(&opened).build(&mut Default::default());
        assert!(again.expect("a baked file's sources should build").bake() == baked, "a rebuild differs");
    }
    run(Arc::new(opened), dice);
}

pub fn run(knowledge: Arc<Knowledge>, dice: &mut Dice) {
    is_json(&serde_json::to_string(&*knowledge).unwrap());
    read_by_id(&knowledge, dice);
    knowledge.conflicts().for_each(|conflict| _ = black_box(conflict));
    for concept in knowledge.concepts() {
        black_box(knowledge.concept_name(concept).map(|name| knowledge.members_of(name)));
    }
    let model = Model::new(&knowledge, "Game");
    match dice.below(8) {
        0 => _ = c::generate(&model),
        1 => _ = csharp::generate(&model),
        2 => _ = gdscript::generate(&model),
        3 => is_json(&json_schema::generate(&model)),
        _ => {}
    }
    for (being, _) in knowledge.beings_with(ASPECT).take(2) {
        if let Some(baked) = verdict(|found| Machine::bake(&knowledge, being, found)) {
            machine::run(Arc::new(baked), &knowledge, dice);
        }
    }
    for (being, _) in knowledge.beings_with("Calendar").take(2) {
        if let Some(described) = verdict(|found| Calendar::from_knowledge(&knowledge, being, found)) {
            calendar::run(&described, dice);
        }
    }
    if ["Country", "Terrain", "Province"].iter().any(|concept| knowledge.find_concept(concept).is_some()) {
        let ring = EdgeList::one_way((1..=6).map(|from| (from, from % 6 + 1, Fixed::ONE)));
        let options = MapOptions { knowledge: Some(knowledge.clone()), ..MapOptions::default() };
        if let Some(filled) = verdict(|found| Map::from_edges(ring, &options, found)) {
            map::describe(&filled, dice);
        }
    }
}

fn is_json(text: &str) {
    serde_json::from_str::<IgnoredAny>(text).unwrap_or_else(|cause| panic!("{cause} in {text}"));
}

fn read_by_id(knowledge: &Arc<Knowledge>, dice: &mut Dice) {
    for _ in 0..3 {
        let being = BeingId(1 + dice.below(knowledge.being_count() as usize) as u32);
        black_box((knowledge.referrers(being), knowledge.former_names(being).count()));
        black_box(knowledge.being_name(being).map(|name| knowledge.find_being_or_renamed(name)));
        for field in (0..=knowledge.field_count().min(200)).map(FieldId) {
            _ = black_box(knowledge.read_optional(being, field, Scalar::Fixed));
            if let Some(value) = knowledge.get(being, field).filter(|_| dice.one_in(3)) {
                look_at(value);
                _ = black_box((knowledge.explain(being, field), knowledge.field_type(field)));
                black_box(knowledge.field_path(field).map(|path| knowledge.find_field(&path)));
            }
        }
    }
    let field = FieldId(1 + dice.below(knowledge.field_count() as usize) as u32);
    let scalar = dice.pick(&[Scalar::U8, Scalar::I64, Scalar::F32, Scalar::Fixed]);
    let presence = dice.pick(&[Presence::Required, Presence::Optional]);
    if let Ok(layout) = Layout::new(knowledge.clone(), vec![Binding { field, scalar, offset: 0, presence }]) {
        let beings: Vec<_> = knowledge.beings().collect();
        _ = layout.read(&beings, &mut vec![0; 8 * beings.len()], 8);
    }
}

fn look_at(value: Value<'_>) {
    black_box((value.key_place(), value.place(), value.describe(), value.as_fixed(), value.as_being()));
    black_box((value.steps(), value.removed_entries().count(), value.item(0).map(Value::steps)));
}
