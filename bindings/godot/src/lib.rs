//! The Godot 4 extension: Keel's parts as classes for GDScript.
//!
//! The doc comments of classes and their members are the editor's F1 help. Three habits keep a script
//! from causing a panic: arguments arrive in their widest type and are narrowed by [`bridge`]; a method
//! that runs script code takes `gd_self`; and no bind, borrow or lock is held while that code runs.

mod authoring;
mod bridge;
mod export;
mod fsm;
mod knowledge;
mod library;
mod map;
mod maths;
mod path;
mod runtime;
mod table;
mod time;

#[expect(unsafe_code, reason = "the engine's entry point is an unsafe trait")]
mod entry {
    use godot::prelude::*;

    struct Extension;

    #[gdextension(entry_symbol = keel_godot_init)]
    unsafe impl ExtensionLibrary for Extension {
        fn on_stage_init(stage: InitStage) {
            match stage {
                InitStage::Scene => crate::bridge::enums::register(),
                InitStage::Editor => crate::bridge::enums::document(),
                _ => {}
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                // Keel's threads must not outlive the library's code.
                keel_core::base::threads::set_limit(1);
            }
        }
    }
}
