//! Keel's own generator, which checks and bakes the game's data and writes code for it.

use super::{Descriptor, GeneratorRun, Work, plain_input};
use crate::authoring::codegen::{Model, json_schema};
use crate::authoring::document::JsonPath;
use crate::authoring::files::{Files, join};
use crate::authoring::json::Json;
use crate::authoring::settings::{Delivery, Location, Settings};
use crate::base::names::same;
use crate::base::{Diagnostics, Encoding, NamedBytes, Result};
use crate::knowledge::outline::Outline;
use crate::knowledge::{Knowledge, Pipeline, Source, declared_encoding};

const OUTPUT_KEYS: [&str; 3] = ["bakedFile", "codeFile", "schemaFile"];

/// The parts of Keel's own generator that depend on the host.
#[derive(Clone, Copy, Debug)]
pub struct DataTool {
    /// Checks the aspects that later modules read, such as state machines.
    pub check: fn(&Knowledge, &mut Diagnostics),
    /// Lists what the rules declare.
    pub outline: fn(&Knowledge) -> Result<Outline>,
    /// Writes accessors in the host's language.
    pub code: fn(&Model<'_>) -> String,
}

/// The folders and files that the settings name.
pub(super) fn sources(settings: &Json) -> Vec<String> {
    let listed = settings.get("sources").map_or(&[][..], Json::items);
    listed.iter().filter_map(Json::as_text).filter(|path| !path.is_empty()).map(plain_input).collect()
}

fn text<'a>(settings: &'a Json, key: &str) -> &'a str {
    settings.get(key).and_then(Json::as_text).unwrap_or_default()
}

impl DataTool {
    /// The name of the generator and of its settings.
    pub const NAME: &str = "Keel";

    /// The generator, with the host's defaults for where the baked data and the code go.
    pub fn descriptor(self, baked_file: &str, code_file: &str) -> Descriptor {
        let defaults = Json::object([
            ("sources", Json::List(Vec::new())),
            ("strict", false.into()),
            ("encoding", "".into()),
            ("bakedFile", baked_file.into()),
            ("codeFile", code_file.into()),
            ("codeName", "Game".into()),
            ("schemaFile", "".into()),
        ]);
        let settings = Settings::new(Self::NAME, Location::ProjectSettings, Delivery::BuildOnly, defaults);
        Descriptor {
            name: Self::NAME.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            settings: Some(settings.expect("the name and defaults are valid")),
            work: Work::Data(self),
            ..Descriptor::default()
        }
    }

    /// The sources that the generator's settings name, ready to build. One that is missing goes to `diagnostics`.
    pub fn pipeline(files: &dyn Files, settings: &Settings, diagnostics: &mut Diagnostics) -> Result<Pipeline> {
        let value = settings.load(files, &mut Diagnostics::default())?;
        let mut pipeline = Pipeline::new();
        pipeline.set_strict(is_strict(&value));
        match text(&value, "encoding").parse() {
            Ok(encoding) => _ = pipeline.set_encoding(encoding),
            Err(refusal) => {
                diagnostics.push(settings.fault(files, &JsonPath::ROOT.key("encoding"), refusal.message())?)
            }
        }
        for (index, source) in value.get("sources").map_or(&[][..], Json::items).iter().enumerate() {
            let path = plain_input(source.as_text().unwrap_or_default());
            let fault = if path.is_empty() {
                format!("a source is the path of a folder or a file, not {source}")
            } else if let Some(below) = files.read_folder(&path, &|name| pipeline.looks_at(name))? {
                pipeline.add(Source::folder(&path, below));
                continue;
            } else if let Some(bytes) = files.read(&path)? {
                let Err(refusal) = pipeline.add_lone_file(NamedBytes::new(path, bytes)) else { continue };
                refusal.to_string()
            } else {
                format!("there is no file or folder {path}")
            };
            diagnostics.push(settings.fault(files, &JsonPath::ROOT.key("sources").index(index), &fault)?);
        }
        Ok(pipeline)
    }

    /// The encoding that is declared for a data file of the project: by the nearest `keel.json` above it, unless the
    /// file is a source by itself, or else by the generator's settings.
    pub fn encoding_of(files: &dyn Files, settings: &Settings, path: &str) -> Result<Encoding> {
        let value = settings.load(files, &mut Diagnostics::default()).unwrap_or(Json::Null);
        let is_lone = sources(&value).iter().any(|source| source == path);
        for folder in path.rmatch_indices('/').map(|(end, _)| &path[..=end]).chain([""]).filter(|_| !is_lone) {
            if let Some(encoding) = files.read(&format!("{folder}keel.json"))?.as_deref().and_then(declared_encoding) {
                return Ok(encoding);
            }
        }
        text(&value, "encoding").parse()
    }

    pub(super) fn run(self, files: &dyn Files, settings: &Settings, step: &mut GeneratorRun) -> Result<()> {
        let value = step.settings().clone();
        if value.get("sources").is_none_or(|sources| sources.items().is_empty()) {
            return Ok(());
        }
        let pipeline = Self::pipeline(files, settings, &mut step.diagnostics)?;
        let Some(knowledge) = self.build(&pipeline, is_strict(&value), &mut step.diagnostics)? else { return Ok(()) };
        let model = Model::new(&knowledge, text(&value, "codeName")).with_rules((self.outline)(&knowledge)?);
        let makers: [&dyn Fn() -> Vec<u8>; 3] = [&|| knowledge.bake(), &|| (self.code)(&model).into_bytes(), &|| {
            json_schema::generate(&model).into_bytes()
        }];
        for (key, make) in OUTPUT_KEYS.into_iter().zip(makers).filter(|(key, _)| !text(&value, key).is_empty()) {
            let path = text(&value, key);
            let fault = match is_data(files, &pipeline, &value, path) {
                true => Some(format!("{path} would be read as data; put it outside the sources")),
                false => step.write(path, make()).err().map(|refusal| refusal.to_string()),
            };
            if let Some(fault) = fault {
                step.report(settings.fault(files, &JsonPath::ROOT.key(key), &fault)?);
            }
        }
        step.publish(&Json::object([
            ("beings", Json::list(model.beings.iter().copied())),
            ("concepts", Json::list(model.concepts.iter().copied())),
            ("aspects", Json::list(model.fields[model.aspects()].iter().map(|aspect| aspect.name))),
            ("contentHash", format!("{:016x}", knowledge.content_hash()).into()),
        ]))
    }

    /// None if `diagnostics` has an error afterwards.
    fn build(self, pipeline: &Pipeline, is_strict: bool, diagnostics: &mut Diagnostics) -> Result<Option<Knowledge>> {
        if diagnostics.error_count() > 0 {
            return Ok(None);
        }
        let built = pipeline.build(diagnostics).inspect(|knowledge| (self.check)(knowledge, diagnostics));
        if is_strict {
            diagnostics.deny_warnings();
        }
        if diagnostics.error_count() > 0 { Ok(None) } else { built.map(Some) }
    }
}

fn is_strict(settings: &Json) -> bool {
    settings.get("strict") == Some(&Json::Bool(true))
}

/// Whether an output would land on, or among, the files that a designer writes.
fn is_data(files: &dyn Files, pipeline: &Pipeline, settings: &Json, output: &str) -> bool {
    let output = files.real_path(&plain_input(output));
    let is_read = |source: &String| output.strip_prefix(&join(source, "")).is_some_and(|name| pipeline.wants(name));
    sources(settings)
        .iter()
        .map(|source| files.real_path(source))
        .any(|source| same(&source, &output) || is_read(&source))
}
