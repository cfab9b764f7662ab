use std::sync::Arc;

use godot::prelude::*;
use keel_core::authoring::document::Document;
use keel_core::authoring::machine::{MachineEditor, State, machines_in};
use keel_core::authoring::{Files, UndoHistory};
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::knowledge::Knowledge;
use keel_core::refuse;

use super::data::{KeelProjectData, encoding_of};
use super::project::{Project, from_root, resource_path};
use super::transitions::{from_dictionary, to_dictionary};
use crate::bridge::{Answer, Any, narrow, strings, text};

const MOST_STEPS: usize = 10_000;

/// Internal to the editor's tools, and free to change in any release.
///
/// A data file of the project whose state machines are under edit. All other text in it stays as it is.
///
/// Each edit is one step of undo, and a refused one changes nothing. Where a call takes a `source`, `parent` or
/// `child`, an empty name means none; the transitions of no source start from any state.
///
/// A transition is a `Dictionary` of `target`, `priority`, `event`, `when`, `after`, `reenter`, `influences` (each
/// with `signal` and `weight`), and the conditions `all`, `any` and `none` (each with `signal`, `op`, `value` and
/// `exit_value`). Only `target` is needed.
#[derive(GodotClass)]
#[class(tool, no_init, rename = _KeelMachineFile)]
pub struct KeelMachineFile {
    /// The being whose machine the calls read and edit. It starts as the file's first.
    #[var]
    machine: GString,
    document: Document,
    history: UndoHistory,
    /// The file as it was last read or written; none if there was no file.
    on_disk: Option<Vec<u8>>,
    knowledge: Option<Arc<Knowledge>>,
}

fn parse(name: &str, bytes: &[u8]) -> Result<Document> {
    Document::open_data(name, bytes, encoding_of(name)?, &mut Diagnostics::default())
}

fn named(name: &str) -> Option<&str> {
    Some(name).filter(|name| !name.is_empty())
}

impl KeelMachineFile {
    fn editor(&mut self) -> Result<MachineEditor<'_>> {
        let editor = MachineEditor::open(&mut self.document, &self.machine.to_string())?;
        Ok(match &self.knowledge {
            Some(knowledge) => editor.beside(knowledge),
            None => editor,
        })
    }

    fn edit(&mut self, edit: impl FnOnce(&mut MachineEditor<'_>) -> Result<()>) -> Answer {
        edit(&mut self.editor()?)?;
        self.record()
    }

    fn record(&mut self) -> Answer {
        let pushed = self.history.push(self.document.text().as_bytes());
        if pushed.is_err() {
            self.show_current()?;
        }
        Ok(pushed.map(drop)?)
    }

    fn show_current(&mut self) -> Answer {
        self.document =
            self.document.with_text(&String::from_utf8_lossy(self.history.current().unwrap_or_default()))?;
        Ok(())
    }

    fn read_disk(&self) -> Result<Option<Vec<u8>>> {
        Project::open()?.read(self.document.name())
    }
}

#[godot_api]
impl KeelMachineFile {
    /// Reads a JSON file of the project. One that is not there starts empty.
    #[func]
    fn open(path: GString) -> Answer<Gd<Self>> {
        let path = path.simplify_path().to_string();
        let name = from_root(&path);
        if name.contains("://") {
            refuse!(InvalidArgument, "{path} is not a file of the project");
        }
        let (on_disk, mut history) = (Project::open()?.read(name)?, UndoHistory::new(MOST_STEPS, 0));
        let document = parse(name, on_disk.as_deref().unwrap_or(b"{}\n"))?;
        history.push(document.text().as_bytes())?;
        let machine = machines_in(&document).first().map(text).unwrap_or_default();
        Ok(Gd::from_object(Self { machine, document, history, on_disk, knowledge: None }))
    }

    /// The file's path.
    #[func]
    fn get_path(&self) -> GString {
        text(resource_path(self.document.name()))
    }

    /// The file's text with the edits so far.
    #[func]
    fn get_text(&self) -> GString {
        text(self.document.text())
    }

    /// The beings to which the file gives a machine.
    #[func]
    fn get_machines(&self) -> PackedStringArray {
        strings(machines_in(&self.document))
    }

    /// Builds the project's data with the edits so far. From then on the calls know what the machine inherits.
    #[func]
    fn build(&mut self) -> Gd<KeelProjectData> {
        let data = KeelProjectData::build_with(Some(NamedBytes::new(self.document.name(), self.document.to_bytes())));
        let built = data.bind().knowledge.as_ref().map(|knowledge| knowledge.bind().shared());
        self.knowledge = built.or(self.knowledge.take());
        data
    }

    /// Gives a being, which may be new, a machine of one state, and makes it `machine`.
    #[func]
    fn add_machine(&mut self, being: String, concept: String, first_state: String) -> Answer {
        MachineEditor::create(&mut self.document, &being, &concept, &first_state)?;
        self.machine = text(being);
        self.record()
    }

    /// The states, each with `name`, `parent`, `initial`, `history`, and `shared` if it is declared elsewhere.
    #[func]
    fn get_states(&mut self) -> Answer<Array<VarDictionary>> {
        let describe = |state: State| {
            vdict! {
                "name" => &text(state.name),
                "parent" => &text(state.parent.unwrap_or_default()),
                "initial" => &text(state.initial.unwrap_or_default()),
                "history" => state.history,
                "shared" => state.is_shared,
            }
        };
        Ok(self.editor()?.states().into_iter().map(describe).collect())
    }

    /// The state that agents start in.
    #[func]
    fn get_default_state(&mut self) -> Answer<GString> {
        Ok(text(self.editor()?.default_state().unwrap_or_default()))
    }

    /// Chooses the state that agents start in.
    #[func]
    fn set_default_state(&mut self, state: String) -> Answer {
        self.edit(|editor| editor.set_default_state(&state))
    }

    /// Adds an empty state.
    #[func]
    fn add_state(&mut self, state: String, #[opt(default = "")] parent: GString) -> Answer {
        self.edit(|editor| editor.add_state(&state, named(&parent.to_string())))
    }

    /// Removes a state and the transitions to it. Its children move up to its parent.
    #[func]
    fn remove_state(&mut self, state: String) -> Answer {
        self.edit(|editor| editor.remove_state(&state))
    }

    /// Renames a state, and all that refers to it in this machine.
    #[func]
    fn rename_state(&mut self, state: String, new_name: String) -> Answer {
        self.edit(|editor| editor.rename_state(&state, &new_name))
    }

    /// Moves a state inside another, or to the top.
    #[func]
    fn set_parent(&mut self, state: String, parent: String) -> Answer {
        self.edit(|editor| editor.set_parent(&state, named(&parent)))
    }

    /// Chooses the child that entering a state goes on to.
    #[func]
    fn set_initial(&mut self, state: String, child: String) -> Answer {
        self.edit(|editor| editor.set_initial(&state, named(&child)))
    }

    /// Chooses whether entering a state goes on to the child that was last active.
    #[func]
    fn set_history(&mut self, state: String, history: bool) -> Answer {
        self.edit(|editor| editor.set_history(&state, history))
    }

    /// The transitions that this file gives a source.
    #[func]
    fn get_transitions(&mut self, source: String) -> Answer<Array<VarDictionary>> {
        Ok(self.editor()?.transitions(named(&source))?.iter().map(to_dictionary).collect())
    }

    /// Adds a transition after the source's others.
    #[func]
    fn add_transition(&mut self, source: String, transition: Any) -> Answer {
        self.edit(|editor| editor.add_transition(named(&source), &from_dictionary(&transition)?).map(drop))
    }

    /// Replaces a transition. What stays the same stays as it is written.
    #[func]
    fn set_transition(&mut self, source: String, index: i64, transition: Any) -> Answer {
        let (index, transition) = (narrow(index, "an index")?, from_dictionary(&transition)?);
        self.edit(|editor| editor.set_transition(named(&source), index, &transition))
    }

    /// Removes a transition.
    #[func]
    fn remove_transition(&mut self, source: String, index: i64) -> Answer {
        self.edit(|editor| editor.remove_transition(named(&source), narrow(index, "an index")?))
    }

    /// Moves a transition, with its comments, to another index or another source.
    #[func]
    fn move_transition(&mut self, source: String, index: i64, new_source: String, new_index: i64) -> Answer {
        let (index, new_index) = (narrow(index, "an index")?, narrow(new_index, "an index")?);
        self.edit(|editor| editor.move_transition((named(&source), index), (named(&new_source), new_index)))
    }

    /// Takes back the last edit.
    #[func]
    fn undo(&mut self) -> Answer {
        self.history.undo()?;
        self.show_current()
    }

    /// Makes the last undone edit again.
    #[func]
    fn redo(&mut self) -> Answer {
        self.history.redo()?;
        self.show_current()
    }

    /// How many times `undo` would work.
    #[func]
    fn get_undo_count(&self) -> i64 {
        self.history.undo_count() as i64
    }

    /// How many times `redo` would work.
    #[func]
    fn get_redo_count(&self) -> i64 {
        self.history.redo_count() as i64
    }

    /// Whether there are edits to save.
    #[func]
    fn is_modified(&self) -> bool {
        self.on_disk.as_deref().map_or(self.history.undo_count() > 0, |bytes| bytes != self.document.to_bytes())
    }

    /// Whether something else has written the file since it was read or saved.
    #[func]
    fn is_changed_on_disk(&self) -> Answer<bool> {
        Ok(self.read_disk()?.is_some_and(|bytes| Some(bytes) != self.on_disk))
    }

    /// Writes the file, whole or not at all. It refuses to write over a change on disk: `reload` first.
    #[func]
    fn save(&mut self) -> Answer {
        if self.is_changed_on_disk()? {
            refuse!(WrongState, "{} has changed on disk; reload it before saving", self.document.name());
        }
        let bytes = self.document.to_bytes();
        Project::open()?.write(self.document.name(), &bytes)?;
        self.on_disk = Some(bytes);
        Ok(())
    }

    /// Reads the file again, as one more edit, so that `undo` brings back what was not saved.
    #[func]
    fn reload(&mut self) -> Answer {
        let Some(bytes) = self.read_disk()? else { refuse!(NotFound, "there is no file {}", self.document.name()) };
        self.document = parse(self.document.name(), &bytes)?;
        self.record()?;
        self.on_disk = Some(bytes);
        Ok(())
    }
}
