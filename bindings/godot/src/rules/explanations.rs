//! Tooltips, their translations, and the profile.

use godot::classes::TranslationServer;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::rules::{RuleProfile, Value};
use keel_core::runtime::World;

use super::values::string;
use crate::bridge::{Answer, Any, Given, narrow, text};
use crate::engine::while_translating;
use crate::runtime::KeelWorld;

/// Each message is asked for when it is needed, since an imported translation cannot list its messages.
pub fn use_translation_server(world: &mut World) -> Result<()> {
    fn translate(message: &str) -> String {
        while_translating(|| TranslationServer::singleton().translate(&StringName::from(&text(message))).to_string())
    }
    if world.has_rules() { world.set_translator(Some(translate)) } else { Ok(()) }
}

fn profile_entry(rule: RuleProfile) -> VarDictionary {
    vdict! {
        "name" => &text(rule.name),
        "file" => &text(rule.place.file),
        "line" => rule.place.line,
        "runs" => rule.runs as i64,
        "rows" => rule.rows as i64,
        "rows_one_by_one" => rule.rows_one_by_one as i64,
        "nanoseconds" => rule.nanoseconds as i64,
        "is_on_blocks" => rule.is_on_blocks,
        "reason" => &text(rule.reason),
    }
}

impl KeelWorld {
    pub(super) fn explain(&self, work: impl FnOnce(&mut World) -> Result<Value>) -> Answer<VarDictionary> {
        Ok(self.converter().dictionary(&self.ask(work)?)?)
    }
}

#[godot_api(secondary)]
impl KeelWorld {
    /// What statements would change, such as the call of an effect. Nothing changes. It has the `text` for a tooltip,
    /// whether it `is_random`, and the `changes`, each with its `text`, `kind`, `table`, `row`, `name`, `before` and
    /// `after`. The kinds are `write`, `spawn`, `remove`, `apply`, `lift`, `call` and `emit`.
    #[func]
    fn preview(
        &self,
        statements: GString,
        #[opt(default = Given::default())] arguments: Given,
    ) -> Answer<VarDictionary> {
        let (statements, converter) = (string(&statements), self.converter());
        let preview =
            converter.with_named(&arguments.0, |arguments| self.ask(|world| world.preview(&statements, arguments)))?;
        Ok(converter.dictionary(&preview)?)
    }

    /// A stat's `text` for a tooltip, its `value`, `base`, `min` and `max`, and its `modifiers`. Each of those has its
    /// `text`, `being`, `part` (`add`, `percent` or `times`) and `amount`; the `table` and `row` that it is on, and the
    /// column that it comes `through`; and the date `until` which it lasts, or null, with its `until_tick`.
    #[func]
    fn explain_stat(&self, table: StringName, row: i64, stat: StringName) -> Answer<VarDictionary> {
        self.explain(|world| world.breakdown(&table.to_string(), narrow(row, "a row")?, &stat.to_string()))
    }

    /// Whether a rule's `where` lets it run for a row: the `text`, whether it `fires`, and its `conditions`. Each has
    /// its `text`, `formula` and `values`, and whether it `holds`, which is null if that depends on dice.
    #[func]
    fn explain_rule(&self, rule: StringName, #[opt(default = 0)] row: i64) -> Answer<VarDictionary> {
        self.explain(|world| world.why_rule(&rule.to_string(), narrow(row, "a row")?))
    }

    /// What a row's machine would do next: the `text`, its `state`, and the `transitions` out of that. Each has its
    /// `target`, whether it `fires`, and the `conditions` of its formula, as in `explain_rule`.
    #[func]
    fn explain_machine(&self, table: StringName, row: i64, machine: StringName) -> Answer<VarDictionary> {
        self.explain(|world| world.why_machine(&table.to_string(), narrow(row, "a row")?, &machine.to_string()))
    }

    /// Replaces this world's own translations for the `text` of tooltips and refusals. The keys are the names of beings,
    /// tables and columns, and messages as they are written, such as `Base: {value}`. Any other is translated by the
    /// [TranslationServer], in the locale of the moment.
    #[func]
    fn set_translations(&self, translations: AnyDictionary) -> Answer {
        let words = |given: Variant| {
            let given = Any(given);
            given.as_text().ok_or_else(|| given.mismatch("a message and its translation", "strings"))
        };
        let pairs = translations.iter_shared().map(|(key, value)| Ok((words(key)?, words(value)?)));
        let pairs: Vec<_> = pairs.collect::<Result<_>>()?;
        Ok(self.ask(|world| world.set_translations(pairs))?)
    }

    /// Starts or stops timing the rules. Either clears the profile.
    #[func]
    fn time_rules(&self, enabled: bool) -> Answer {
        Ok(self.ask(|world| world.time_rules(enabled.then_some(keel_files::nanoseconds)))?)
    }

    /// What each rule has cost, in the order that they run: its `name`, `file` and `line`, its `runs`, `rows` and
    /// `rows_one_by_one`, its `nanoseconds` while rules were timed, whether it `is_on_blocks`, and the `reason` if it is not.
    #[func]
    fn get_rule_profile(&self) -> Answer<Array<VarDictionary>> {
        Ok(self.ask(World::profile)?.into_iter().map(profile_entry).collect())
    }
}
