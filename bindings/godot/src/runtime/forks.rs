//! Forks: worlds that own their runtime, and end with their last reference.

use std::rc::Rc;

use godot::prelude::*;
use keel_core::refuse;

use super::event::KeelEvent;
use super::host::{Host, WorldRecord};
use super::world::{KeelWorld, WorldRef};
use crate::bridge::{Answer, refusal};

#[godot_api(secondary)]
impl KeelWorld {
    /// A copy of this world, to play ahead with `advance` and ask about. It never changes this world and raises no
    /// signal. It ends with its last reference, or by `destroy`, and the next fork then costs only what has changed.
    ///
    /// A fork runs no subsystems, so it is refused while any takes part in ticks, unless it is to play the `rules_only`.
    #[func]
    fn fork(&self, #[opt(default = false)] rules_only: bool) -> Answer<Option<Gd<Self>>> {
        let (runtime, id) = self.world.host()?.runtime.borrow_mut().fork(self.world.id, rules_only)?;
        let host = Rc::new(Host::of_fork(runtime));
        host.worlds.borrow_mut().insert(id.0, WorldRecord::default());
        let mut fork = Self::wrap(WorldRef { host: Rc::downgrade(&host), id }, self.knowledge.clone())?;
        fork.bind_mut().own_host = Some(host);
        Ok(Some(fork))
    }

    /// Takes the events that a fork has raised since the last call. Other worlds give theirs as signals.
    #[func]
    fn take_events(&self) -> Answer<Array<Gd<KeelEvent>>> {
        if self.own_host.is_none() {
            refuse!(WrongState, "only a fork keeps its events; connect `KeelRuntime.event_raised`");
        }
        let (events, dropped) = self.world.with(|world| {
            let events = world.drain_events(usize::MAX, usize::MAX).map(|it| (it.event, it.tick, it.payload.into()));
            Ok((events.collect::<Vec<(_, _, PackedByteArray)>>(), world.take_dropped_events()))
        })?;
        if dropped > 0 {
            refusal::log_warning(format!("{dropped} events were dropped; raise the world's `event_capacity`"));
        }
        let wrap = |(event, tick, payload): (keel_core::base::events::Event, _, PackedByteArray)| {
            let knowledge = self.knowledge.as_ref();
            let of_rules =
                knowledge.and_then(|it| it.bind().rule_events().decode(event.kind, payload.as_slice(), &self.world));
            KeelEvent::wrap(event, tick, payload, of_rules)
        };
        Ok(events.into_iter().map(wrap).collect())
    }
}
