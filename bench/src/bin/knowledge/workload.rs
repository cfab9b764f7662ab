//! Beings of five aspects, a third of them inheriting, and a mod on a tenth.

use std::fmt::Write;

use keel_core::base::{Diagnostics, NamedBytes, Random};
use keel_core::knowledge::{Knowledge, Pipeline};

const SCHEMA: &str = r#"{"$aspects": {
    "Health": {"Initial": "int", "Max": {"type": "int", "min": 1}, "Regen": {"type": "fixed", "default": 0.5}},
    "Combat": {"Damage": "int", "Defense": "int", "Rate": "fixed"},
    "Label": {"Name": "string"},
    "Move": {"Speed": "float", "Tags": {"type": "list", "items": {"type": "enum", "values": ["land", "sea"]}}},
    "Loot": {"Item": {"type": "ref", "concept": "Unit"}}}}"#;

pub struct Workload {
    base: Vec<NamedBytes>,
    patch: Vec<NamedBytes>,
    declares: bool,
}

fn being(index: u64, count: u64, random: &mut Random, out: &mut String) {
    let inherits = (index % 3 == 2).then(|| format!(r#""$inherits":"Being{}","#, random.below(index)));
    let mut roll = |limit: u64| 1 + random.below(limit);
    // An heir leaves some fields to its parent.
    let (max, defense) = match inherits {
        Some(_) => Default::default(),
        None => (format!(r#","Max":{}"#, roll(999)), format!(r#""Defense":{},"#, roll(50))),
    };
    _ = write!(
        out,
        concat!(
            r#""Being{}":{{{}"$Unit":{{"Health":{{"Initial":{}{}}},"Combat":{{"Damage":{},{}"Rate":1.{}}},"#,
            r#""Label":{{"Name":"Unit {}"}},"Move":{{"Speed":{}.5,"Tags":["land"]}},"Loot":{{"Item":{{"$ref":"Being{}"}}}}}}}}"#
        ),
        index,
        inherits.unwrap_or_default(),
        roll(999),
        max,
        roll(99),
        defense,
        roll(9),
        index,
        roll(9),
        roll(count) - 1,
    );
}

fn patch(index: u64, _: u64, random: &mut Random, out: &mut String) {
    let damage = random.below(99);
    _ = write!(out, r#""Being{index}":{{"Health":{{"Max":{{"$add":5}}}},"Combat":{{"Damage":{damage}}}}}"#);
}

impl Workload {
    pub fn new(beings: u64, per_file: u64, declares: bool) -> Self {
        let mut random = Random::new(1);
        let mut files = |step: usize, write: fn(u64, u64, &mut Random, &mut String)| {
            let file = |first: u64| {
                let mut text = String::new();
                for index in (first..beings.min(first + per_file)).step_by(step) {
                    text.push_str(if index == first { "{\n" } else { ",\n" });
                    write(index, beings, &mut random, &mut text);
                }
                NamedBytes::new(format!("{first:08}.json"), text + "\n}\n")
            };
            (0..beings).step_by(per_file as usize).map(file).collect()
        };
        Self { base: files(1, being), patch: files(10, patch), declares }
    }

    pub fn bytes(&self) -> usize {
        self.base.iter().chain(&self.patch).map(|file| file.bytes.len()).sum()
    }

    /// All that a host pays for, from the copy of the bytes on.
    pub fn build(&self) -> Knowledge {
        let (mut pipeline, mut diagnostics) = (Pipeline::new(), Diagnostics::default());
        if self.declares {
            pipeline.declare_schema(NamedBytes::new("schema", SCHEMA));
        }
        pipeline.add_source("base", self.base.clone()).add_source("mod", self.patch.clone());
        pipeline.set_strict(true).build(&mut diagnostics).expect("the workload has no fault")
    }

    pub fn parse_with_serde(&self) -> Vec<serde_json::Value> {
        let parse = |file: &NamedBytes| serde_json::from_slice(&file.bytes).expect("the workload is plain JSON");
        self.base.iter().chain(&self.patch).map(parse).collect()
    }
}
