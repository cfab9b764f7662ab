//! The files that one export ships, and the report on them.

use std::collections::BTreeSet;

use keel_core::base::Result;
use keel_core::knowledge::Knowledge;
use keel_core::refuse;

use super::selection::{PATHS_SETTING, Selection, is_baked, listed, mend};
use crate::authoring::ExportGuard;
use crate::bridge::files::{self, ROOT};

#[derive(Default)]
pub struct ExportSet {
    pub files: BTreeSet<String>,
    /// Each file that ships or is left out, and why.
    pub listing: Vec<String>,
    /// What the game may miss.
    pub warnings: Vec<String>,
}

impl ExportSet {
    /// Call it after the generators have run.
    pub fn new(selection: &Selection, guard: &ExportGuard) -> Result<Self> {
        if let Some(missing) =
            listed()?.iter().find(|it| !it.is_empty() && !files::system_path(&files::normalize(it)).exists())
        {
            refuse!(NotFound, "{missing} is listed in {PATHS_SETTING} and does not exist");
        }
        let mut shipment = Self::default();
        let found = selection.files.iter().map(|file| &file.0).filter(|path| !guard.withholds(path));
        for path in found.chain(&guard.outputs).collect::<BTreeSet<_>>() {
            // The editor's baked file is made whether or not the game loads it.
            let is_output = guard.outputs.contains(path) && selection.editor.baked.as_ref() != Some(path);
            let place = selection.declaration_of(path).map(|declaration| declaration.place.as_str());
            if let Some(place) = place.or(is_output.then_some("a generator")) {
                shipment.consider(selection, path, place)?;
            }
        }
        shipment.look_for_gaps(selection)?;
        Ok(shipment)
    }

    fn consider(&mut self, selection: &Selection, path: &str, place: &str) -> Result<()> {
        // Godot's export filters do not apply to delivered settings.
        if selection.is_excluded(path) && !path.starts_with("res://.") {
            self.listing.push(format!("leaves out {path} (excluded)"));
        } else if !selection.is_previewed(path) {
            if is_baked(path) {
                check_baked(selection, path)?;
            }
            self.listing.push(format!("ships {path} ({place})"));
            self.files.insert(path.to_owned());
        }
        Ok(())
    }

    fn look_for_gaps(&mut self, selection: &Selection) -> Result<()> {
        let baked = selection.editor.baked.as_ref().filter(|baked| self.files.contains(*baked));
        for preview in &selection.previews {
            let line = format!("leaves out {preview}, which is only previewed in the editor. {}", mend(preview));
            if baked.is_some() { &mut self.warnings } else { &mut self.listing }.push(line);
        }
        if let Some(baked) = &selection.editor.baked
            && !selection.editor.sources.is_empty()
            && selection.declarations.iter().any(|declaration| declaration.path == *baked)
            && (!files::exists(baked) || Knowledge::open(&files::read(baked)?)?.file_names().next().is_none())
        {
            refuse!(BadData, "{baked} would be empty: the exclude filter takes all of its sources, baked or not");
        }
        if baked.is_some() {
            let is_source = |path: &str| selection.editor.sources.iter().any(|it| files::is_within(path, it));
            let unlisted = selection.files.iter().filter(|(path, _)| selection.declaration_of(path).is_none());
            let excluded = unlisted.filter(|(path, _)| is_source(path) && selection.is_excluded(path));
            self.listing.extend(excluded.map(|(path, _)| format!("leaves out {path} (excluded)")));
        }
        let has_any = |start: &str| self.files.iter().any(|path| path.starts_with(start));
        for mention in &selection.unfinished {
            let (start, place) = (&mention.path, &mention.place);
            if start.starts_with(ROOT) && !has_any(start) && !selection.is_excluded(start) {
                let folder = &start[..start.rfind('/').unwrap_or_default().max(ROOT.len())];
                let advice = if folder == ROOT { format!("List it in {PATHS_SETTING}") } else { mend(folder) };
                self.warnings.push(format!("cannot tell which path {place} makes of {start}. {advice}"));
            } else if start.is_empty() || start.starts_with(ROOT) {
                let line =
                    format!("cannot tell which path {place} loads. If it is in res://, list it in {PATHS_SETTING}");
                // Such a path is usually in `user://`, so warn only if the game would otherwise have no data at all.
                if self.files.is_empty() && start.is_empty() { &mut self.warnings } else { &mut self.listing }
                    .push(line);
            }
        }
        self.listing.dedup();
        self.warnings.dedup();
        Ok(())
    }
}

/// A baked file holds the text of its sources, and only the editor's own can be baked again without the excluded ones.
fn check_baked(selection: &Selection, path: &str) -> Result<()> {
    let baked = Knowledge::open(&files::read(path)?).map_err(|fault| fault.within(path))?;
    let mut sources = baked.file_names().map(files::normalize);
    if let Some(source) = sources.find(|source| files::exists(source) && selection.leaves_out(source)) {
        refuse!(
            BadData,
            "{path} holds {source}, which is excluded or only previewed. Bake it again without that file, or ship both"
        );
    }
    Ok(())
}
