//! Warns when a game that is run from the editor loads data that its export would lack.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeSet;

use godot::classes::{Engine, Os};
use godot::prelude::*;

use super::preset::Preset;
use super::selection::{Selection, mend};
use crate::bridge::files::{self, ROOT};
use crate::bridge::refusal::log_warning;

/// `None` for a project that cannot be read. Its export reports the cause.
type LazySelection = LazyCell<Option<Selection>, Box<dyn FnOnce() -> Option<Selection>>>;

/// It holds nothing of the engine's, since it is dropped after the engine has gone.
struct Checker {
    selections: Vec<LazySelection>,
    checked: BTreeSet<String>,
}

impl Checker {
    /// Binary scenes must be loaded to be read, so each preset is tried without them first.
    fn new() -> Self {
        let presets = Preset::all();
        let presets = presets.iter().cloned().map(Preset::without_binary_scenes).chain(presets.iter().cloned());
        let lazily = |preset| LazySelection::new(Box::new(|| Selection::new(vec![preset]).ok()));
        Self { selections: presets.map(lazily).collect(), checked: BTreeSet::new() }
    }

    /// Warns only of a source that no preset ships, since one preset, such as that of a demo, may leave out what
    /// another ships.
    fn fault(&mut self, source: &str, read: &[String]) -> Option<String> {
        self.checked.insert(source.to_owned()).then_some(())?;
        let faults = self.selections.iter().map(|selection| fault(selection.as_ref()?, source, read));
        faults.collect::<Option<Vec<_>>>()?.pop()
    }
}

thread_local! {
    static CHECKER: RefCell<Checker> = RefCell::new(Checker::new());
}

/// `read` is the files that were read from the file or folder `source`. Each source is looked at once in a run.
pub fn check_shipped(source: &str, read: impl IntoIterator<Item = String>) {
    // The editor's own tools read what no game needs.
    if !Os::singleton().has_feature("editor") || Engine::singleton().is_editor_hint() {
        return;
    }
    let source = files::normalize(source);
    if !source.starts_with(ROOT) {
        return;
    }
    let read: Vec<_> = read.into_iter().map(|path| files::normalize(&path)).collect();
    // The checker is already borrowed if a script that it loaded is loading data in turn.
    if let Some(fault) = CHECKER.with(|checker| checker.try_borrow_mut().ok()?.fault(&source, &read)) {
        log_warning(fault);
    }
}

fn fault(selection: &Selection, source: &str, read: &[String]) -> Option<String> {
    let wanted: Vec<_> = read.iter().filter(|path| !selection.is_excluded(path)).collect();
    // Excluding files that nothing declares is how a project marks them as for the editor only.
    if wanted.is_empty() && read.iter().any(|path| selection.declaration_of(path).is_some()) {
        return Some(format!(
            "{source} loads here, but the export preset excludes it. To ship it, take it out of that filter"
        ));
    }
    if wanted.iter().any(|path| !selection.ships(path)) {
        return Some(format!("{source} loads here, but an exported game would lack it. {}", mend(source)));
    }
    let preview = selection.previews.first().filter(|_| selection.editor.baked.as_deref() == Some(source))?;
    Some(format!("{source} holds {preview} here, but in an exported game it would not. {}", mend(preview)))
}
