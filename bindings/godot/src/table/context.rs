//! What a table learns from the world or the view that it is in.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::runtime::World;
use keel_core::table::StoreView;
use keel_core::time::Calendar;

use super::KeelTable;
use crate::fsm::KeelPopulation;
use crate::map::KeelMap;
use crate::runtime::WorldRef;

/// The calendar in which a table's dates are read, and what holds the table.
#[derive(Clone, Default)]
pub struct Context {
    /// Outside a world, that of the first date that was written.
    pub(super) calendar: Option<Arc<Calendar>>,
    /// The world that runs the table's `on remove` rules.
    pub(super) world: Option<WorldRef>,
    /// Keeps a view's parts alive for a script that holds only one of them.
    _view: Option<Rc<RefCell<StoreView>>>,
}

impl Context {
    pub fn of(world: &World) -> Self {
        let calendar = Some(Arc::clone(world.clock().read().calendar()));
        Self { calendar, world: None, _view: None }
    }

    pub fn in_world(self, world: &WorldRef) -> Self {
        Self { world: Some(world.clone()), ..self }
    }

    pub fn in_view(self, view: &Rc<RefCell<StoreView>>) -> Self {
        Self { _view: Some(Rc::clone(view)), ..self }
    }

    /// Refuses a part whose dates were written in another calendar, in which their hours mean other days.
    pub fn admit(&self, part: &Variant) -> Result<()> {
        let differs = |table: &Gd<KeelTable>| {
            let own = table.bind().context.borrow().calendar.clone();
            own.zip(self.calendar.as_ref()).is_some_and(|(own, world)| own.description() != world.description())
        };
        if tables_of(part).iter().any(differs) {
            refuse!(
                WrongState,
                "this part has dates of another calendar than the world's; adopt it before you write them"
            );
        }
        Ok(())
    }

    pub fn give_to(&self, part: &Variant) {
        for table in tables_of(part) {
            let table = table.bind();
            *table.context.borrow_mut() = self.clone();
            // A reload may have dropped a column, or changed its type.
            table.known.borrow_mut().clear();
        }
    }
}

/// A table itself, or those of a map or a population.
fn tables_of(part: &Variant) -> Vec<Gd<KeelTable>> {
    let tables = match (part.try_to::<Gd<KeelMap>>(), part.try_to::<Gd<KeelPopulation>>()) {
        (Ok(map), _) => [map.bind().province_table.clone(), map.bind().country_table.clone()],
        (_, Ok(population)) => [population.bind().table.clone(), None],
        _ => [part.try_to().ok(), None],
    };
    tables.into_iter().flatten().collect()
}
