use godot::classes::ResourceUid;
use godot::prelude::*;
use keel_core::authoring::json::Json;
use keel_core::authoring::{self, Delivery, Files, Settings};
use keel_core::base::{Diagnostics, Result};
use keel_core::{error, refuse};

use super::project::{Project, from_root, is_exported, resource_path};
use super::values::{from_json, to_json};
use crate::bridge::{Answer, Any, Given, Options, files, text};
use crate::enums::settings::Location;
use crate::knowledge::log_diagnostics;

pub const DELIVERY_FOLDER: &str = ".godot/keel/settings";

/// A tool's settings: one `Dictionary`, or one object of a script class, in a JSON file of the project.
///
/// The defaults fill in what the file lacks, and give each value its type. Every `load` reads the file anew.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelSettings {
    settings: Settings,
    model: Variant,
}

/// Godot gives a JSON file no UID, but moves this file along with it.
pub fn uid_file(path: &str) -> String {
    format!("{path}.uid")
}

fn uid_of(project: &Project, path: &str) -> Result<Option<String>> {
    let text = project.read(&uid_file(path))?.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned());
    Ok(text.filter(|text| text.starts_with("uid://")))
}

/// Resolves a saved asset's UID to its file. It fails if the file is lost, since using the defaults would hide that.
fn follow(settings: &mut Settings, project: &Project, uid: &str) -> Result<()> {
    let is_there = |path: &str| project.read(path).is_ok_and(|bytes| bytes.is_some());
    let is_it = |path: &&str| is_there(path) && uid_of(project, path).is_ok_and(|it| it.as_deref() == Some(uid));
    if !is_it(&settings.path()) {
        let all = files::list(&resource_path(""))?;
        let marked = all.iter().filter_map(|name| name.strip_suffix(".uid"));
        settings.set_asset_path(marked.filter(|path| path.ends_with(".json")).find(is_it))?;
    }
    if !is_there(settings.path()) {
        let (name, start) = (settings.name(), resource_path(settings.path()));
        refuse!(
            NotFound,
            "the file of the settings `{name}` is gone, or was moved without its .uid file. Put it back as {start}, or \
             beside it a .uid file that holds {uid}. To start from the defaults, remove `{name}` from \
             res://ProjectSettings/Keel.AssetIds.json"
        );
    }
    Ok(())
}

/// Gives an asset's file a UID unless it has one, and records it, so that the file's loss can be detected.
fn mark(settings: &Settings, project: &mut Project) -> Result<()> {
    let uid = match uid_of(project, settings.path())? {
        Some(uid) => uid,
        None => {
            let fresh = ResourceUid::singleton().create_id();
            let uid = ResourceUid::singleton().id_to_text(fresh).to_string();
            project.write(&uid_file(settings.path()), format!("{uid}\n").as_bytes())?;
            uid
        }
    };
    settings.remember_asset_id(project, &uid)
}

/// For an asset with no file and no recorded UID: fails if a file with its name and one of its keys is elsewhere in the
/// project.
fn look_for_stray(settings: &Settings, project: &Project) -> Result<()> {
    let (name, start) = (files::split(settings.path()).1, resource_path(settings.path()));
    let has_a_key = |path: &String| {
        let text = String::from_utf8_lossy(&project.read(path).ok()??).into_owned();
        Some(Json::parse(path, &text).ok()?.members().iter().any(|(key, _)| settings.defaults().get(key).is_some()))
    };
    let all = files::list(&resource_path(""))?;
    if let Some(stray) = all.iter().find(|path| files::split(path).1 == name && has_a_key(path) == Some(true)) {
        refuse!(
            NotFound,
            "the settings `{}` seem to have been moved to res://{stray} without a .uid file. Put the file back as \
             {start}, and load it once before you move it. To start from the defaults, write {{}} to {start}",
            settings.name()
        );
    }
    Ok(())
}

impl KeelSettings {
    pub fn wrap(settings: Settings) -> Result<Gd<Self>> {
        let model = from_json(settings.defaults(), &Variant::nil())?;
        Ok(Gd::from_object(Self { settings, model }))
    }

    /// The settings with the path that their file has now, and the model of their value.
    pub fn located(this: &Gd<Self>, project: &Project) -> Result<(Settings, Variant)> {
        let mut own = this.clone();
        let Self { settings, model } = &mut *own.bind_mut();
        if matches!(settings.location(), authoring::Location::Asset { .. }) {
            match settings.asset_id(project)? {
                Some(uid) => follow(settings, project, &uid)?,
                // The file was written by hand. Ignore a failure to mark it, since a read-only checkout must still load
                // it.
                None if project.read(settings.path())?.is_some() => _ = mark(settings, &mut Project::open()?),
                None => look_for_stray(settings, project)?,
            }
        }
        Ok((settings.clone(), model.clone()))
    }

    pub fn read(project: &Project, settings: &Settings, json: &Json, model: &Variant) -> Result<Variant> {
        from_json(json, model).or_else(|misfit| {
            refuse!(BadData, "{}", settings.fault(project, &misfit.path, &misfit.message)?);
        })
    }

    fn load_delivered(this: &Gd<Self>) -> Result<Variant> {
        let (settings, model) = (this.bind().settings.clone(), this.bind().model.clone());
        let name = settings.name();
        if settings.delivery() == Delivery::BuildOnly {
            refuse!(WrongState, "the settings `{name}` are for the editor only; create them with `delivered`");
        }
        let bytes = files::read(&resource_path(&format!("{DELIVERY_FOLDER}/{name}.json")));
        let bytes = bytes
            .map_err(|_| error!(NotFound, "the settings `{name}` were not exported: no KeelGenerator has them"))?;
        Ok(from_json(&settings.read(&bytes, &mut Diagnostics::default())?, &model)?)
    }
}

#[godot_api]
impl KeelSettings {
    /// Describes settings, and touches no file. The options are `location`, `folder` (for `LOCATION_ASSET`, by default
    /// `res://settings`) and `delivered`, which is whether the exported game reads them too.
    #[func]
    fn create(name: GString, defaults: Any, #[opt(default = Given::default())] options: Given) -> Answer<Gd<Self>> {
        let options = Options::new(&options, &["location", "folder", "delivered"])?;
        let mut location = Location(options.int("location")?.unwrap_or(0)).get()?;
        match (&mut location, options.text("folder")?) {
            (authoring::Location::Asset { folder }, Some(path)) => from_root(&path).clone_into(folder),
            (_, Some(_)) => refuse!(InvalidArgument, "only LOCATION_ASSET takes the option `folder`"),
            (_, None) => {}
        }
        let delivery = if options.flag("delivered")? == Some(true) { Delivery::Runtime } else { Delivery::BuildOnly };
        let settings = Settings::new(&name.to_string(), location, delivery, to_json(&defaults.0)?)?;
        let model = from_json(settings.defaults(), &defaults.0).map_err(keel_core::base::Error::from)?;
        Ok(Gd::from_object(Self { settings, model }))
    }

    /// Where the file is now, or would be.
    #[func(gd_self)]
    fn get_path(this: Gd<Self>) -> Answer<GString> {
        Ok(text(resource_path(Self::located(&this, &Project::open()?)?.0.path())))
    }

    /// A new value of the defaults' type. Returns null, and logs the line at fault, if the file is damaged.
    #[func(gd_self)]
    fn load(this: Gd<Self>) -> Answer<Variant> {
        if is_exported() {
            return Ok(Self::load_delivered(&this)?);
        }
        let (project, mut diagnostics) = (Project::open()?, Diagnostics::default());
        let (settings, model) = Self::located(&this, &project)?;
        let json = settings.load(&project, &mut diagnostics);
        log_diagnostics(&diagnostics);
        Ok(Self::read(&project, &settings, &json?, &model)?)
    }

    /// Writes the keys that `value` has, and keeps the rest of the file, comments too. A damaged file is left alone.
    #[func(gd_self)]
    fn save(this: Gd<Self>, value: Any) -> Answer {
        let (mut project, mut diagnostics) = (Project::open()?, Diagnostics::default());
        let (settings, model) = Self::located(&this, &project)?;
        let value = to_json(&value.0)?;
        from_json(&value, &model).map_err(keel_core::base::Error::from)?;
        let loaded = to_json(&Self::read(&project, &settings, &settings.load(&project, &mut diagnostics)?, &model)?)?;
        let seen = Json::object(loaded.members().iter().filter(|(key, _)| value.get(key).is_some()).cloned());
        settings.save(&mut project, &value, Some(&seen), &mut diagnostics)?;
        if matches!(settings.location(), authoring::Location::Asset { .. }) {
            mark(&settings, &mut project)?;
        }
        Ok(())
    }
}
