//! Frees the slots of objects that ended with their owner, and that the host therefore never destroys.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::{Object, Registry};

trait Sweep: Sync {
    fn sweep(&self, thorough: bool);
}

static REGISTRIES: Mutex<Vec<&'static dyn Sweep>> = Mutex::new(Vec::new());

impl<T: Object> Registry<T> {
    /// Adds this registry to those that are swept.
    pub(super) fn list(&'static self) {
        self.listed.call_once(|| REGISTRIES.lock().push(self));
    }
}

impl<T: Object> Sweep for Registry<T> {
    fn sweep(&self, thorough: bool) {
        let parts =
            self.allocation.lock().parts.extract_if(.., |_, handle| self.find(*handle).is_none()).collect::<Vec<_>>();
        parts.into_iter().for_each(|(_, handle)| drop(self.vacate(handle)));
        for slot in self.pages.iter().map_while(OnceLock::get).flatten().take_while(|_| thorough) {
            if let Some(entry) = slot.load_full().filter(|entry| entry.object.has_ended()) {
                self.vacate(entry.handle);
            }
        }
    }
}

/// Frees the slots of ended parts, or with `thorough` those of all ended objects, which visits every slot.
pub(super) fn sweep(thorough: bool) {
    (0..).map_while(|index| REGISTRIES.lock().get(index).copied()).for_each(|registry| registry.sweep(thorough));
}

/// Frees the memory behind handles whose objects ended with a world. Call it when one has ended.
pub(crate) fn sweep_ended() {
    sweep(true);
}
