//! Ships a game's data when it is exported. Godot by itself leaves out sheets, map images and ignored folders.

mod selection;

use std::collections::BTreeSet;

use godot::classes::{
    EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin, ProjectSettings,
};
use godot::prelude::*;
use godot::register::info::PropertyHint;

use crate::authoring::ExportGuard;
use crate::bridge::{Any, files};

const PATHS_SETTING: &str = "keel/export/paths";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct KeelExportHook {
    plugin: Option<Gd<KeelExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for KeelExportHook {
    fn enter_tree(&mut self) {
        let (mut settings, none) = (ProjectSettings::singleton(), PackedStringArray::new().to_variant());
        if !settings.has_setting(PATHS_SETTING) {
            settings.set_setting(PATHS_SETTING, &none);
        }
        settings.set_initial_value(PATHS_SETTING, &none);
        settings.set_as_basic(PATHS_SETTING, true);
        let info: VarDictionary = vdict! {
            "name" => PATHS_SETTING,
            "type" => VariantType::PACKED_STRING_ARRAY.ord(),
            "hint" => PropertyHint::TYPE_STRING.ord(),
            "hint_string" => format!("{}/{}:", VariantType::STRING.ord(), PropertyHint::DIR.ord()),
        };
        settings.add_property_info(&info);
        let plugin = KeelExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&plugin);
        self.plugin = Some(plugin);
    }

    fn exit_tree(&mut self) {
        if let Some(plugin) = self.plugin.take() {
            self.base_mut().remove_export_plugin(&plugin);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct KeelExportPlugin {
    shipped: BTreeSet<String>,
    guard: ExportGuard,
    base: Base<EditorExportPlugin>,
}

impl KeelExportPlugin {
    fn ship(&mut self) -> keel_core::base::Result<()> {
        self.shipped.clear();
        let listed = Any(ProjectSettings::singleton().get_setting(PATHS_SETTING)).texts(PATHS_SETTING)?;
        let mut paths: BTreeSet<_> = selection::files_to_ship(&listed)?.into_iter().collect();
        paths.retain(|path| !self.guard.withholds(path));
        paths.extend(self.guard.outputs.iter().cloned());
        for path in paths {
            let bytes = PackedByteArray::from(files::read(&path)?.as_slice());
            self.base_mut().add_file(&path, &bytes, false);
            self.shipped.insert(path);
        }
        Ok(())
    }
}

#[godot_api]
impl IEditorExportPlugin for KeelExportPlugin {
    // Plugins run by name, and this one must come before `GDScript` to keep a script out.
    fn get_name(&self) -> GString {
        "Data of Keel".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, path: GString, _flags: u32) {
        let guard = ExportGuard::begin(self.base_mut().clone(), &path);
        self.guard = guard;
        if let Err(cause) = self.ship() {
            let guard = ExportGuard::stop(self.base_mut().clone(), &path, &cause);
            self.guard = guard;
        }
    }

    // Keeps a file from being packed twice. One that is also a texture or a translation goes on as that.
    fn export_file(&mut self, path: GString, kind: GString, _features: PackedStringArray) {
        let is_imported = !kind.is_empty() && FileAccess::file_exists(&format!("{path}.import"));
        if self.guard.withholds(&path.to_string()) || (self.shipped.contains(&path.to_string()) && !is_imported) {
            self.base_mut().skip();
        }
    }

    fn export_end(&mut self) {
        std::mem::take(&mut self.guard).end();
    }

    // Godot 4.3 demands these three, and calls them only for a plugin that customises.
    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
