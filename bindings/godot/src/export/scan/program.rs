//! The scripts and scenes of a game, and what their names refer to.

use std::collections::{BTreeMap, HashMap};

use godot::classes::ProjectSettings;
use godot::prelude::*;
use keel_core::base::Result;

use super::outline::{Assignment, Call, Outline, ScriptLocation};
use super::scenes::{Entry, Scene};
use super::tokens::{Language, Token};
use super::values::Scope;
use crate::bridge::files;

/// A chain of `extends` that is longer than this must be a cycle.
const LONGEST_LINEAGE: usize = 64;

#[derive(Default)]
pub struct Program {
    /// Scenes are included, as the calls that set their properties.
    pub scripts: Vec<Outline>,
    /// The global classes and the autoloads.
    pub globals: HashMap<String, usize>,
    by_path: HashMap<String, usize>,
    bases: Vec<Option<usize>>,
}

impl Program {
    /// Reads the scripts and scenes among the files.
    pub fn read<'a>(paths: impl Iterator<Item = &'a String>) -> Result<Self> {
        let (mut program, mut scenes) = (Self::default(), BTreeMap::new());
        for path in paths {
            let text = || files::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            match files::extension(path).as_str() {
                "gd" => _ = program.add(Outline::of_script(path, &text()?, Language::GdScript)),
                "cs" => _ = program.add(Outline::of_script(path, &text()?, Language::CSharp)),
                "tscn" | "tres" => _ = scenes.insert(path.clone(), Scene::of_text(path, &text()?)),
                "scn" => _ = scenes.insert(path.clone(), Scene::of_binary(path)),
                _ => {}
            }
        }
        for (path, source) in scenes.values().flat_map(|scene| &scene.scripts) {
            program.add(Outline::of_script(path, source, Language::GdScript));
        }
        for (path, scene) in &scenes {
            let own = program.add(Outline { path: path.clone(), ..Outline::default() });
            scene.nodes.iter().chain(&scene.resources).for_each(|entry| program.add_entry(own, entry, &scenes));
        }
        for (name, path) in autoloads() {
            let root = scenes.get(&path).and_then(|scene| scene.nodes.first()?.script.clone());
            program.globals.extend(program.by_path.get(&root.unwrap_or(path)).map(|&script| (name, script)));
        }
        let base = |(index, script): (usize, &Outline)| {
            let base = script.base.as_ref()?;
            program.globals.get(base).copied().or_else(|| program.script_at(index, base))
        };
        program.bases = program.scripts.iter().enumerate().map(base).collect();
        Ok(program)
    }

    fn add(&mut self, script: Outline) -> usize {
        let index = self.scripts.len();
        self.by_path.insert(script.path.clone(), index);
        self.globals.extend(script.class_name.clone().map(|name| (name, index)));
        self.scripts.push(script);
        index
    }

    /// A property goes to the node's class, and to the variables of its script.
    fn add_entry(&mut self, scene: usize, entry: &Entry, scenes: &BTreeMap<String, Scene>) {
        let roots = std::iter::successors(Some(entry), |it| scenes.get(it.instance.as_ref()?)?.nodes.first());
        let roots: Vec<_> = roots.take(LONGEST_LINEAGE).collect();
        let script = roots.iter().find_map(|it| self.script_at(scene, it.script.as_ref()?));
        let class = roots.iter().find_map(|it| it.class.as_deref());
        for (name, value, line) in entry.properties.iter().cloned() {
            let (receiver, spot) =
                (vec![class.map_or(Token::Mark('$'), Token::word)], ScriptLocation { function: None, line });
            let call = Call { receiver, name: format!("set_{name}"), arguments: vec![value.clone()], spot };
            self.scripts[scene].calls.push(call);
            if let Some(script) = script {
                self.scripts[script].assignments.push(Assignment { name, value, ..Assignment::default() });
            }
        }
    }

    /// The script at a path, as another would load it.
    pub fn script_at(&self, from: usize, path: &str) -> Option<usize> {
        let folder = files::split(&self.scripts[from].path).0;
        let path = if path.contains("://") { path.to_owned() } else { files::join(folder, path) };
        self.by_path.get(&files::normalize(&path)).copied()
    }

    /// A script, and those that it extends.
    pub fn lineage(&self, script: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(script), |&script| self.bases[script]).take(LONGEST_LINEAGE)
    }

    /// The calls of a running game: those of generators and of the editor's plugins are left out.
    pub fn calls(&self) -> impl Iterator<Item = (usize, &Call)> {
        let is_tool = |script: usize| {
            let base = self.lineage(script).last().and_then(|first| self.scripts[first].base.as_deref());
            base.is_some_and(|base| base == "KeelGenerator" || base.starts_with("Editor"))
        };
        let scripts = self.scripts.iter().enumerate().filter(move |(index, _)| !is_tool(*index));
        scripts.flat_map(|(index, script)| script.calls.iter().map(move |call| (index, call)))
    }

    /// The assignments that may have given a name its value, each with its script. The declaration comes first.
    pub fn variable(&self, (script, spot): Scope, name: &str) -> Vec<(usize, &Assignment)> {
        let local = self.local((script, spot), name);
        if local.is_empty() { self.member(script, name) } else { local.into_iter().map(|it| (script, it)).collect() }
    }

    /// The assignments to a local, from its last declaration in the function up to this location.
    fn local(&self, (script, spot): Scope, name: &str) -> Vec<&Assignment> {
        let is_before =
            |it: &ScriptLocation| spot.function.is_some() && it.function == spot.function && it.line <= spot.line;
        let all = self.scripts[script].assignments.iter();
        let mut before: Vec<_> = all.filter(|it| it.name == name && is_before(&it.spot)).collect();
        before.iter().rposition(|it| it.declares).map(|first| before.split_off(first)).unwrap_or_default()
    }

    /// The assignments to a member, in the script that declares it and in all that extend that one.
    pub fn member(&self, script: usize, name: &str) -> Vec<(usize, &Assignment)> {
        let Some(owner) = self.lineage(script).filter(|&it| self.scripts[it].declares(name)).last() else {
            return Vec::new();
        };
        let heirs = (0..self.scripts.len()).filter(|&heir| self.lineage(heir).any(|it| it == owner));
        let mut found: Vec<_> =
            heirs.flat_map(|heir| self.scripts[heir].assignments.iter().map(move |it| (heir, it))).collect();
        found.retain(|&(heir, it)| it.name == name && self.local((heir, it.spot), name).is_empty());
        found.sort_by_key(|(_, assignment)| !assignment.declares);
        found
    }
}

/// The name and the path of each autoload.
pub fn autoloads() -> Vec<(String, String)> {
    let settings = ProjectSettings::singleton();
    let autoload = |property: VarDictionary| {
        let setting = property.get("name")?.to_string();
        let name = setting.strip_prefix("autoload/")?.to_owned();
        Some((name, files::normalize(settings.get_setting(&setting).to_string().trim_start_matches('*'))))
    };
    settings.get_property_list().iter_shared().filter_map(autoload).collect()
}
