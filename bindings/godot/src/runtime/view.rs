//! Views of a world's last finished tick.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use keel_core::base::{ErrorKind, Result};
use keel_core::fsm::Population;
use keel_core::grid::Grid;
use keel_core::path::Pathfinder;
use keel_core::table::{Store, StoreView, Table, TableRef};

use super::world::KeelWorld;
use crate::bridge::Answer;
use crate::fsm::KeelPopulation;
use crate::grid::KeelGrid;
use crate::map::KeelMap;
use crate::table::{Context, KeelTable};

/// A copy of a world's parts that never shows half a tick or a load, and changes only when it is updated.
///
/// Like all of Keel, it works only on the main thread. The arrays that its tables give may go to any thread. While a
/// world has a view, each of its ticks begins with a snapshot.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelView {
    view: Rc<RefCell<StoreView>>,
    context: Context,
}

/// An object for a part that Keel has copied, or nothing if there is no such part.
pub(super) fn wrap_part(store: &Store, name: &str) -> Result<Option<Gd<RefCounted>>> {
    if let Ok(grid) = store.part::<Grid>(name) {
        return Ok(Some(KeelGrid::share(grid).upcast()));
    }
    Ok(Some(match (store.part::<Table>(name), store.part::<Pathfinder>(name)) {
        (Ok(table), _) => KeelTable::wrap(TableRef::new(table)).upcast(),
        (_, Ok(map)) => KeelMap::share(map).upcast(),
        (Err(cause), _) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        _ => KeelPopulation::share(store.part::<Population>(name)?).upcast(),
    }))
}

#[godot_api]
impl KeelView {
    /// Moves on to the last finished tick, at the cost of what has changed.
    #[func]
    fn update(&self) -> Answer {
        Ok(self.view.borrow_mut().update().map(drop)?)
    }

    /// The tick that it shows.
    #[func]
    fn get_tick(&self) -> i64 {
        self.view.borrow().tick() as i64
    }

    /// Its copy of the [KeelTable], [KeelMap], [KeelGrid] or [KeelPopulation] that was adopted under a name, or null.
    /// The copy refuses every write, and lasts through updates.
    #[func]
    fn find_part(&self, name: StringName) -> Answer<Option<Gd<RefCounted>>> {
        let part = wrap_part(self.view.borrow().store(), &name.to_string())?;
        part.iter().for_each(|part| self.context.give_to(&part.to_variant()));
        Ok(part)
    }
}

#[godot_api(secondary)]
impl KeelWorld {
    /// A [KeelView] of the last finished tick. A world's first view cannot be made within a tick.
    #[func]
    fn create_view(&self) -> Answer<Gd<KeelView>> {
        let (source, context) = self.world.with(|world| Ok((world.store().view_source(), Context::of(world))))?;
        let view = Rc::new(RefCell::new(source.view()?));
        Ok(Gd::from_object(KeelView { context: context.in_view(&view), view }))
    }
}
