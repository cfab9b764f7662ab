//! The entry point, where the engine loads and unloads the library.

use godot::prelude::*;
use godot::sys;

use super::{constants, first_run, interface, threads};

struct Extension;

unsafe impl ExtensionLibrary for Extension {
    fn on_stage_init(stage: InitStage) {
        match stage {
            // The first stage that is on the main thread on every platform: Android runs `Core` on its loading thread.
            InitStage::Servers => threads::begin(),
            InitStage::Scene => constants::register(),
            InitStage::Editor => first_run::skip_help(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            threads::free_deferred();
            // Keel's threads must not outlive the library's code.
            keel_core::base::threads::set_limit(1);
        }
    }
}

#[cfg(target_os = "linux")]
sys::register_hot_reload_workaround!();

/// The `entry_symbol` of `keel.gdextension`. It stands in for `#[gdextension]`, which would export a second one.
#[unsafe(no_mangle)]
unsafe extern "C" fn keel_godot_init(
    look_up: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: these are the engine's own arguments, and our look-up answers as the engine's does.
    unsafe {
        godot::init::__gdext_load_library::<Extension>(interface::open(look_up, library), library, initialization)
    }
}
