//! Ships a game's data when it is exported. Godot by itself leaves out sheets, map images and ignored folders.

mod export_set;
mod preset;
mod scan;
mod selection;
mod unshipped;

use std::collections::BTreeSet;
use std::rc::Rc;

use godot::classes::{
    EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin, ProjectSettings,
};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use keel_core::base::Result;
pub use unshipped::check_shipped;

use self::export_set::ExportSet;
use self::preset::Preset;
use self::selection::{PATHS_SETTING, Selection};
use crate::authoring::{self, ExportGuard};
use crate::bridge::files;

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
    selection: Option<Selection>,
    guard: ExportGuard,
    base: Base<EditorExportPlugin>,
}

impl KeelExportPlugin {
    fn ship(&mut self) -> Result<()> {
        let presets = Preset::current(self.base_mut().clone());
        let before = Selection::new(presets.clone())?;
        self.guard.generate(Rc::new(move |path| before.leaves_out(path)))?;
        // Select again, since the generators have written files, and perhaps scripts.
        let selection = Selection::new(presets)?;
        let shipment = ExportSet::new(&selection, &self.guard)?;
        for path in &shipment.files {
            let bytes = PackedByteArray::from(files::read(path)?.as_slice());
            self.base_mut().add_file(path, &bytes, false);
        }
        shipment.listing.iter().for_each(|line| godot_print!("Keel {line}"));
        shipment
            .warnings
            .iter()
            .for_each(|line| authoring::warn(self.base_mut().clone(), &format!("the export {line}")));
        (self.shipped, self.selection) = (shipment.files, Some(selection));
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
        if let Err(cause) = self.ship() {
            let plugin = self.base_mut().clone();
            self.guard.stop(plugin, &path, &cause);
        }
    }

    // Keeps a file from being packed twice. One that is also a texture or a translation is still exported as that.
    fn export_file(&mut self, path: GString, kind: GString, _features: PackedStringArray) {
        let is_imported = !kind.is_empty() && FileAccess::file_exists(&format!("{path}.import"));
        let path = path.to_string();
        let is_withheld =
            self.guard.withholds(&path) || self.selection.as_ref().is_some_and(|it| it.must_withhold(&path));
        if is_withheld || (self.shipped.contains(&path) && !is_imported) {
            self.base_mut().skip();
        }
    }

    fn export_end(&mut self) {
        (self.shipped, self.selection) = Default::default();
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
