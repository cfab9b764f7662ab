//! Seeded random data: the pipeline against the plain model, and baked against built.

use keel_core::base::{BeingId, Diagnostics, NamedBytes, Random, threads};
use keel_core::knowledge::{FieldId, Knowledge, Pipeline};
use serde_json::{Value as Json, json};

use crate::model::{self, Source};
use crate::support::{build, dump, files, read};

const BEINGS: [&str; 5] = ["ant", "bee", "cat", "doe", "elk"];

/// What `bee` was called.
const FORMER: &str = "wasp";

struct Author(Random);

impl Author {
    fn chance(&mut self, percent: u64) -> bool {
        self.0.below(100) < percent
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.0.below(items.len() as u64) as usize].clone()
    }

    fn list(&mut self) -> Json {
        let items = [json!(1), json!(2), json!("x"), json!([3]), json!({ "$ref": "cat" }), json!({ "k": "x", "n": 1 })];
        (0..self.0.below(4)).map(|_| self.pick(&items)).collect()
    }

    /// A key's first letter says what it usually holds: a number, a list or an object.
    fn value(&mut self, key: &str, operator_chance: u64) -> Json {
        let kind = if self.chance(1) { self.pick(&["n", "l", "o"]) } else { &key[..1] };
        let operates = self.chance(operator_chance);
        match kind {
            _ if self.chance(8) => Json::Null,
            "n" if operates => {
                self.pick(&[json!({ "$add": 3 }), json!({ "$mul": 1.5 }), json!({ "$add": -2, "$mul": 2 })])
            }
            "n" => self.pick(&[json!(1), json!(5), json!(7), json!(4.0)]),
            "l" if operates && self.chance(40) => {
                let rules = [
                    json!({ "where": { "k": "x" }, "set": { "n": { "$add": 1 } } }),
                    json!({ "where": { "n": 2 }, "set": { "k": "y" } }),
                    json!({ "where": { "k": "y" }, "set": null }),
                    json!({ "where": 1, "set": 2 }),
                ];
                json!({ "$$patch": [self.pick(&rules), self.pick(&rules)] })
            }
            "l" if operates && self.chance(50) => json!({ "$append": self.list() }),
            "l" if operates => json!({ "$remove": self.list(), "$append": self.list() }),
            "l" => self.list(),
            _ if key == "odeclared" => self.object(&["nint", "nfloat", "list"], 40),
            _ if key == "outer" => self.object(&["n", "list", "oinner"], operator_chance),
            _ => self.object(&["n", "list"], operator_chance),
        }
    }

    fn object(&mut self, keys: &[&str], operator_chance: u64) -> Json {
        let member = |key: &&str| self.chance(70).then(|| (key.to_string(), self.value(key, operator_chance)));
        Json::Object(keys.iter().filter_map(member).collect())
    }

    fn being(&mut self, index: usize, is_first: bool) -> Json {
        if !is_first && self.chance(6) {
            return Json::Null;
        }
        let mut being = self.object(&["outer", "odeclared", "nbare"], if is_first { 1 } else { 8 });
        let concept = self.pick(&["$unit", "$item"]);
        if self.chance(if is_first { 98 } else { 60 }) {
            being[concept] = self.object(&["oheld"], 1);
        } else if self.chance(20) {
            being[concept] = Json::Null;
        }
        if is_first && index == 1 {
            being["$renamedfrom"] = json!(FORMER);
        } else if !is_first && self.chance(15) {
            being["$$ifpresent"] = json!(true);
        }
        if self.chance(10) {
            being["$abstract"] = json!(self.chance(70));
        }
        // Mostly from later beings, so that cycles are rare and parents are met after their heirs.
        let parents = &BEINGS[if self.chance(2) { 0 } else { index + usize::from(is_first) }..];
        if !parents.is_empty() && self.chance(50) {
            let several = json!([self.pick(parents), self.pick(parents)]);
            being["$inherits"] = if self.chance(50) { several } else { json!(self.pick(parents)) };
        }
        being
    }

    fn source(&mut self, is_base: bool) -> Source {
        let policy = self.pick(&["patch", "patch", "fieldPatch", "fieldPatch", "overlay", "replace"]);
        let file = |number: u64| {
            let is_first = is_base && number == 0;
            let entry = |(index, name): (usize, &&str)| {
                let name = if !is_base && index == 1 && self.chance(50) { FORMER } else { name };
                (is_first || self.chance(30)).then(|| (name.to_string(), self.being(index, is_first)))
            };
            Json::Object(BEINGS.iter().enumerate().filter_map(entry).collect())
        };
        Source { policy, files: (0..2).map(file).collect() }
    }

    /// JSON as a person might type it, with keys in any case.
    fn typed(&mut self, value: &Json) -> String {
        let (open, close, items): (_, _, Vec<String>) = match value {
            Json::Array(items) => ("[", "]", items.iter().map(|item| self.typed(item)).collect()),
            Json::Object(members) => {
                let member = |(key, value): (&String, _)| {
                    let key = if self.chance(20) { key.to_uppercase() } else { key.clone() };
                    format!("\"{key}\":{}{}", self.pick(&["", " ", "/* , */"]), self.typed(value))
                };
                ("{", "}", members.iter().map(member).collect())
            }
            _ => return value.to_string(),
        };
        let trailing = if !items.is_empty() && self.chance(20) { "," } else { "" };
        format!("{open}{}{trailing}{close}", items.join(self.pick(&[",", ",\r\n", ", // \"}\n"])))
    }
}

/// All that can be asked of a knowledge.
fn answers(knowledge: &Knowledge) -> String {
    let mut text =
        format!("{} {} {:?}", dump(knowledge), knowledge.content_hash(), knowledge.conflicts().collect::<Vec<_>>());
    for being in knowledge.beings() {
        text += &format!("{:?}", knowledge.referrers(being));
        for field in (1..=knowledge.field_count()).map(FieldId) {
            let path = format!("{}.{}", knowledge.being_name(being).unwrap(), knowledge.field_path(field).unwrap());
            let form = knowledge.field_type(field).map(|ty| ty.form.name());
            text += &format!("{} {form:?} {:?}", read(knowledge, &path), knowledge.explain(being, field).ok());
        }
    }
    text
}

#[test]
fn the_pipeline_equals_the_model_and_baked_equals_built() {
    let schema = json!({
        "$aspects": { "odeclared": {
            "nint": { "type": "int", "min": 0, "default": 3 },
            "nfloat": { "type": "float", "default": 0.5 },
            "list": { "type": "list", "default": [1] },
        } },
        "$concepts": { "unit": { "aspects": ["odeclared"] } },
    });
    let mut built = 0;
    for seed in 0..2500 {
        let mut author = Author(Random::new(seed));
        let sources: Vec<Source> = (0..1 + seed % 3).map(|index| author.source(index == 0)).collect();
        let mut pipeline = Pipeline::new();
        pipeline.declare_schema(NamedBytes::new("schema", schema.to_string()));
        for Source { policy, files } in &sources {
            let data = files
                .iter()
                .enumerate()
                .map(|(index, file)| NamedBytes::new(format!("{index}.json"), author.typed(file)));
            let manifest = NamedBytes::new("keel.json", json!({ "policy": policy }).to_string());
            pipeline.add_source(policy, data.chain([manifest]).collect());
        }
        let mut diagnostics = Diagnostics::default();
        let knowledge = pipeline.build(&mut diagnostics).ok();
        let mut ours: Option<Json> = knowledge.as_ref().map(|it| dump(it).to_lowercase().parse().unwrap());
        for being in ours.iter_mut().flat_map(|all| all.as_object_mut().unwrap().values_mut()) {
            being["$concepts"].as_array_mut().unwrap().sort_by_key(Json::to_string);
        }
        assert_eq!(ours, model::build(&schema, &sources), "seed {seed}: {:?}", diagnostics.refuse_on_error());
        built += usize::from(knowledge.is_some());
        if let Some(knowledge) = knowledge.filter(|_| seed % 8 == 0) {
            let opened = Knowledge::open(&knowledge.bake()).unwrap();
            assert_eq!(answers(&opened), answers(&knowledge), "seed {seed}");
            let rebuilt = Pipeline::new().add_sources_of(&opened).build(&mut Diagnostics::default()).unwrap();
            assert!(rebuilt.bake() == knowledge.bake(), "seed {seed}");
        }
    }
    assert!((600..2300).contains(&built), "{built} built: both outcomes must be common");
}

/// A second rule that needs no model: where heirs only add, a being has what each of its ancestors adds, once.
#[test]
fn every_ancestor_adds_once_however_it_is_reached() {
    for seed in 0..200 {
        let (mut random, mut lineages) = (Random::new(seed), vec![1u32]);
        let mut data = json!({ "b0": { "$unit": { "n": 1, "l": [0] } } });
        for being in 1..20 {
            let parents: Vec<u64> = (0..=random.below(3)).map(|_| random.below(being)).collect();
            lineages.push(parents.iter().fold(1 << being, |all, &parent| all | lineages[parent as usize]));
            let parents: Vec<_> = parents.iter().map(|parent| format!("b{parent}")).collect();
            data[format!("b{being}")] =
                json!({ "$inherits": parents, "n": { "$add": 1 << being }, "l": { "$append": [being] } });
        }
        let knowledge = build(&[&data.to_string()]);
        for (being, lineage) in lineages.iter().enumerate() {
            let items = knowledge.find_value(&format!("b{being}.l")).unwrap().items();
            assert_eq!(read(&knowledge, &format!("b{being}.n")), lineage.to_string(), "seed {seed}");
            assert_eq!(items.map(|item| 1 << item.as_int().unwrap()).sum::<u32>(), *lineage, "seed {seed}");
        }
    }
}

#[test]
fn threads_change_no_byte() {
    let being = |index: usize| {
        let (parent, target) = (index / 2, index * 7 % 6000);
        let heritage = if index == 0 {
            r#""$U": {}, "N": 0"#.to_owned()
        } else {
            format!(r#""inherits": "B{parent}", "N": {{"$add": 1}}"#)
        };
        format!(r#""B{index}": {{{heritage}, "S{}": {{"To": {{"$ref": "b{target}"}}, "Gone": null}}}}"#, index % 5)
    };
    let file = |first: usize| format!("{{{}}}", (first..first + 3000).map(being).collect::<Vec<_>>().join(",\n"));
    let [one, three] = [1, 3].map(|count| {
        threads::set_limit(count);
        build(&[&file(0), &file(3000)])
    });
    threads::set_limit(0);
    assert!(one.bake() == three.bake());
    assert_eq!([read(&three, "B5999.N"), read(&three, "B5999.S4.To")], ["13", "\"B5993\""]);
    let steps = three.explain(BeingId(6000), three.find_field("N").unwrap()).unwrap();
    assert_eq!((steps.len(), steps[12].origin.being, steps[13].origin.being), (14, "B2999", "B5999"));
}

/// A long file is cut at lines that look like the start of a being. One whose first key shares its line is not cut.
#[test]
fn a_file_read_in_stretches_equals_one_read_whole() {
    let filler = "x".repeat(2000);
    let mut random = Random::new(6);
    for (inside, between) in [
        (" ", ","),
        ("\n", ","),
        (" ", ", /*\n\"Fake\": {\"$U\": {}}, */"),
        (" ", ",\n\"$aspects\": {\"N\": \"float\"},"),
        (" ", ""),
        (" ", "]"),
    ] {
        let being = |index: usize| {
            let joint = if index > 100 && random.below(2) == 0 { between } else { "," };
            format!("\"B{}\": {{\"$U\": {{}}, \"T\": \"{filler}\",{inside}\"N\": {index}}}{joint}\n", index % 290)
        };
        let beings: String = (0..300).map(being).collect();
        let [cut, whole] = ["{ \n", "\n{ "].map(|start| {
            let mut diagnostics = Diagnostics::default();
            let built = files(&[("a.json", &format!("{start}{beings}}}"))]).build(&mut diagnostics).ok();
            let faults = diagnostics.into_iter().map(|fault| (fault.code, fault.place.line));
            (built.map(|knowledge| knowledge.content_hash()), faults.collect::<Vec<_>>())
        });
        assert_eq!(cut, whole, "{inside:?} {between:?}");
    }
}
