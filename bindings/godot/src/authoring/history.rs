use godot::prelude::*;
use keel_core::authoring::UndoHistory;
use keel_core::authoring::json::Json;
use keel_core::base::Result;

use super::values::{from_json, to_json};
use crate::bridge::{Answer, Any, narrow};

/// Undo and redo for any value that [KeelSettings] could hold. Push the value after each edit.
///
/// It keeps JSON snapshots, so what it returns is always a new copy. The first value gives the others their types.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelUndoHistory {
    history: UndoHistory,
    model: Variant,
}

impl KeelUndoHistory {
    /// Copies the current snapshot without borrowing `this`, since copying runs the `_init` of script classes.
    fn copy(this: &Gd<Self>) -> Result<Variant> {
        let own = this.bind();
        let json = Json::parse("the snapshot", &String::from_utf8_lossy(own.history.current().unwrap_or_default()))?;
        let model = own.model.clone();
        drop(own);
        Ok(from_json(&json, &model)?)
    }
}

#[godot_api]
impl KeelUndoHistory {
    /// A history that starts at a value, and forgets what is older than so many steps or bytes.
    #[func]
    fn create(
        first: Any,
        #[opt(default = 100)] max_steps: i64,
        #[opt(default = 67_108_864)] max_bytes: i64,
    ) -> Answer<Gd<Self>> {
        let mut history = UndoHistory::new(narrow(max_steps, "a count of steps")?, narrow(max_bytes, "a size")?);
        let json = to_json(&first.0)?;
        history.push(json.to_string().as_bytes())?;
        let model = from_json(&json, &first.0).map_err(keel_core::base::Error::from)?;
        Ok(Gd::from_object(Self { history, model }))
    }

    /// Makes a value the current one and forgets what could be redone, unless it equals the current one.
    #[func(gd_self)]
    fn push(mut this: Gd<Self>, value: Any) -> Answer {
        let (json, model) = (to_json(&value.0)?, this.bind().model.clone());
        from_json(&json, &model).map_err(keel_core::base::Error::from)?;
        Ok(this.bind_mut().history.push(json.to_string().as_bytes()).map(drop)?)
    }

    /// Steps back, and returns the value that is now current.
    #[func(gd_self)]
    fn undo(mut this: Gd<Self>) -> Answer<Variant> {
        this.bind_mut().history.undo()?;
        Ok(Self::copy(&this)?)
    }

    /// Steps forward again, and returns the value that is now current.
    #[func(gd_self)]
    fn redo(mut this: Gd<Self>) -> Answer<Variant> {
        this.bind_mut().history.redo()?;
        Ok(Self::copy(&this)?)
    }

    /// A copy of the current value.
    #[func(gd_self)]
    fn get_current(this: Gd<Self>) -> Answer<Variant> {
        Ok(Self::copy(&this)?)
    }

    /// How many times `undo` would work.
    #[func]
    fn get_undo_count(&self) -> i64 {
        self.history.undo_count() as i64
    }

    /// How many times `redo` would work.
    #[func]
    fn get_redo_count(&self) -> i64 {
        self.history.redo_count() as i64
    }
}
