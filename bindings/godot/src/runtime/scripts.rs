//! The scripts of subsystems and game modes: their names, their instances and the methods that they may have.

use godot::classes::Script;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::runtime::StepKind;
use keel_core::{error, refuse};

use crate::bridge::{files, text};

/// The method that a script has for each kind of step.
pub const HOOKS: [(StepKind, &str); 23] = [
    (StepKind::Initialize, "_initialize"),
    (StepKind::Deinitialize, "_deinitialize"),
    (StepKind::BeforeFixed, "_before_fixed"),
    (StepKind::OnFixed, "_on_fixed"),
    (StepKind::AfterFixed, "_after_fixed"),
    (StepKind::BeforeUpdate, "_before_update"),
    (StepKind::OnUpdate, "_on_update"),
    (StepKind::AfterUpdate, "_after_update"),
    (StepKind::Command, "_on_command"),
    (StepKind::Hour, "_on_hour"),
    (StepKind::Day, "_on_day"),
    (StepKind::Week, "_on_week"),
    (StepKind::Month, "_on_month"),
    (StepKind::Year, "_on_year"),
    (StepKind::Tick, "_on_tick"),
    (StepKind::Event, "_on_event"),
    (StepKind::Hash, "_hash"),
    (StepKind::Save, "_save"),
    (StepKind::Load, "_load"),
    (StepKind::ModeStart, "_start"),
    (StepKind::ModeStop, "_stop"),
    (StepKind::PlayerJoin, "_on_join"),
    (StepKind::PlayerLeave, "_on_leave"),
];

/// A script's `class_name`, or else its file's name in PascalCase.
pub fn script_name(script: &Gd<Script>) -> String {
    let (declared, path) = (script.get_global_name().to_string(), script.get_path().to_string());
    let stem = files::split(&path).1.split('.').next().unwrap_or_default();
    if declared.is_empty() { text(stem).to_pascal_case().to_string() } else { declared }
}

pub fn check_base<T: GodotClass>(script: &Gd<Script>) -> Result<()> {
    if script.get_instance_base_type() != T::class_id().to_string_name() {
        refuse!(WrongType, "the script `{}` does not extend {}, or has errors", script.get_path(), T::class_id());
    }
    Ok(())
}

/// Runs the script's `_init`.
pub fn instantiate<T: GodotClass>(script: &Gd<Script>) -> Result<Gd<T>> {
    check_base::<T>(script)?;
    let made = script.can_instantiate().then(|| script.clone().try_call("new", &[]).ok()?.try_to().ok()).flatten();
    made.ok_or_else(|| error!(InvalidArgument, "`{}` cannot be made by `new()` with no arguments", script.get_path()))
}
