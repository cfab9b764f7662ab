use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use keel_core::authoring::generators::{DataTool, Descriptor};
use keel_core::authoring::json::Json;
use keel_core::authoring::{Files, Settings, codegen};
use keel_core::base::text::TextFile;
use keel_core::base::{Diagnostic, Diagnostics, Encoding, NamedBytes, Place, Result};
use keel_core::fsm::check_machines;
use keel_core::knowledge::{Knowledge, Pipeline};

use super::project::{LeavesOut, Project, from_root};
use super::settings::KeelSettings;
use crate::bridge::{Answer, files, text};
use crate::knowledge::{KeelDiagnostic, KeelKnowledge, wrap_diagnostics};

/// Keel's own generator. It writes code only when asked, since a global class could clash with one of the game's.
pub fn descriptor() -> Descriptor {
    DataTool { check: check_machines, outline: keel_core::rules::outline, code: codegen::gdscript::generate }
        .descriptor("generated/data.keel", "")
}

fn settings() -> Settings {
    descriptor().settings.expect("Keel's own generator has settings")
}

/// The encoding that is declared for a data file, by its path from the project's root.
pub fn encoding_of(path: &str) -> Result<Encoding> {
    DataTool::encoding_of(&Project::open()?, &settings(), path)
}

/// The paths in the settings of Keel's own generator, with `res://`.
#[derive(Default)]
pub struct EditorData {
    pub sources: Vec<String>,
    pub baked: Option<String>,
}

impl EditorData {
    /// Damaged settings give no paths. The generator reports the damage.
    pub fn read() -> Self {
        let value = Project::open().and_then(|project| settings().load(&project, &mut Diagnostics::default()));
        let Ok(value) = value else { return Self::default() };
        let sources = value.get("sources").map_or(&[][..], Json::items).iter().filter_map(path_in).collect();
        Self { sources, baked: value.get("bakedFile").and_then(path_in) }
    }
}

fn path_in(setting: &Json) -> Option<String> {
    setting.as_text().filter(|path| !path.is_empty()).map(files::normalize)
}

/// An emptied folder counts too, or the baked file would still have its name.
fn is_left_out(source: &str, leaves_out: &LeavesOut) -> Result<bool> {
    // The engine cannot list a folder outside the project by a `res://` path.
    let folder = files::system_path(source);
    let names = if folder.is_dir() { files::list(&folder.to_string_lossy())? } else { Vec::new() };
    Ok(leaves_out(source) || (!names.is_empty() && names.iter().all(|name| leaves_out(&files::join(source, name)))))
}

/// A view of the project in which the generator's sources lack whatever an export leaves out.
pub fn without(project: Project, leaves_out: LeavesOut) -> Result<Project> {
    let Ok(value) = settings().load(&project, &mut Diagnostics::default()) else { return Ok(project) };
    let listed = value.get("sources").map_or(&[][..], Json::items);
    let mut kept = Vec::new();
    for source in listed {
        let is_gone = path_in(source).map(|path| is_left_out(&path, &leaves_out)).transpose()? == Some(true);
        kept.extend((!is_gone).then(|| source.clone()));
    }
    let edited = (kept.len() < listed.len()).then(|| {
        let members = value.members().iter().filter(|(key, _)| key != "sources").cloned();
        let value = Json::object(members.chain([("sources".to_owned(), Json::List(kept))]));
        NamedBytes::new(settings().path(), value.to_file())
    });
    let sources: Vec<_> = listed.iter().filter_map(path_in).collect();
    let hides = move |path: &str| sources.iter().any(|source| files::is_within(path, source)) && leaves_out(path);
    Ok(project.showing(edited).hiding(Rc::new(hides)))
}

/// Internal to the editor's tools, and free to change in any release.
///
/// One build of the sources that `res://ProjectSettings/Keel.json` lists, for editor tools. It logs nothing.
#[derive(GodotClass)]
#[class(tool, no_init, rename = _KeelProjectData)]
pub struct KeelProjectData {
    /// The data, or null if it does not build. A fault in a state machine alone leaves it here.
    #[var(no_set)]
    pub(super) knowledge: Option<Gd<KeelKnowledge>>,
    /// The warnings and errors of the settings, the data and its state machines.
    #[var(no_set)]
    diagnostics: Array<Gd<KeelDiagnostic>>,
}

impl KeelProjectData {
    /// An edited file stands in for the one on disk. If no source holds it, it goes on top of them.
    pub fn build_with(edited: Option<NamedBytes>) -> Gd<Self> {
        let mut diagnostics = Diagnostics::default();
        let built = build(edited, &mut diagnostics);
        if let Err(refusal) = &built
            && diagnostics.error_count() == 0
        {
            diagnostics.push(Diagnostic::error("bad-setting", Place::file(settings().path()), refusal.message()));
        }
        let knowledge = built.ok().map(|knowledge| KeelKnowledge::wrap(Arc::new(knowledge)));
        Gd::from_object(Self { knowledge, diagnostics: wrap_diagnostics(&diagnostics) })
    }
}

fn build(edited: Option<NamedBytes>, diagnostics: &mut Diagnostics) -> Result<Knowledge> {
    let (project, settings) = (Project::open()?.showing(edited), settings());
    settings.load(&project, diagnostics)?;
    let mut pipeline = DataTool::pipeline(&project, &settings, diagnostics)?;
    project.into_unread().map_or(Ok(()), |file| pipeline.add_lone_file(file))?;
    pipeline.build(diagnostics).inspect(|knowledge| check_machines(knowledge, diagnostics))
}

#[godot_api]
impl KeelProjectData {
    /// Builds the files as they are on disk.
    #[func]
    fn build() -> Gd<Self> {
        Self::build_with(None)
    }

    /// Whether a build looks at a file of this name in a source's folder.
    #[func]
    fn looks_at(name: GString) -> bool {
        Pipeline::new().looks_at(&name.to_string())
    }

    /// A data file's text as a build decodes it. It is empty for a workbook, or a file that is not there.
    #[func]
    fn read_text(path: GString) -> GString {
        let path = path.to_string();
        let name = from_root(&path);
        let bytes = Project::open().and_then(|project| project.read(name)).ok().flatten().unwrap_or_default();
        let file = TextFile::decode_lossy(name, &bytes, encoding_of(name).unwrap_or_default(), "").0;
        text(if file.text().contains('\0') { "" } else { file.text() })
    }

    /// The settings of Keel's own generator.
    #[func]
    fn get_settings() -> Answer<Gd<KeelSettings>> {
        Ok(KeelSettings::wrap(settings())?)
    }
}
