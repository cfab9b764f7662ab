//! Where a knowledge's values came from, and how two knowledges differ.

use godot::prelude::*;
use keel_core::knowledge::{ChangeKind, Origin};

use super::KeelKnowledge;
use crate::bridge::{Answer, Any, required, strings, text};

fn describe(origin: &Origin<'_>) -> VarDictionary {
    vdict! {
        "source" => &text(origin.source),
        "being" => &text(origin.being),
        "file" => &text(&origin.place.file),
        "line" => origin.place.line,
        "column" => origin.place.column,
    }
}

#[godot_api(secondary)]
impl KeelKnowledge {
    /// The sources in the order that they applied, each with `name` and `version`.
    #[func]
    fn get_sources(&self) -> Array<VarDictionary> {
        self.knowledge
            .sources()
            .map(|one| vdict! { "name" => &text(one.name), "version" => &text(one.version) })
            .collect()
    }

    /// What shaped a value, first to last. Each step has `action`, `result`, `source`, `being`, `file`, `line`
    /// and `column`.
    #[func]
    fn explain(&self, being: Any, field: Any) -> Answer<Array<VarDictionary>> {
        let steps = self.knowledge.explain(self.being(&being)?, self.field(&field)?)?;
        let steps = steps.iter().map(|step| {
            let mut entry = describe(&step.origin);
            entry.set("action", step.action.name());
            entry.set("result", &text(&step.result));
            entry
        });
        Ok(steps.collect())
    }

    /// The values that mods fight over, each with `field`, `loser` and `winner`. The last two have the keys of
    /// a place in `explain`.
    #[func]
    fn get_conflicts(&self) -> Array<VarDictionary> {
        let conflicts = self.knowledge.conflicts().map(|one| {
            vdict! { "field" => &text(one.field), "loser" => &describe(&one.loser), "winner" => &describe(&one.winner) }
        });
        conflicts.collect()
    }

    /// The names of the beings that differ from those of an older knowledge, under `added`, `removed` and `changed`.
    #[func]
    fn get_changes_since(&self, old: Option<Gd<KeelKnowledge>>) -> Answer<VarDictionary> {
        let old = required(old)?.bind().shared();
        let changes = self.knowledge.changes_since(&old);
        let names = |kind| {
            let of_kind = changes.iter().filter(|change| change.kind == kind);
            strings(of_kind.filter_map(|change| self.knowledge.being_name(change.new).or(old.being_name(change.old))))
        };
        Ok(vdict! {
            "added" => &names(ChangeKind::Added),
            "removed" => &names(ChangeKind::Removed),
            "changed" => &names(ChangeKind::Changed),
        })
    }
}
