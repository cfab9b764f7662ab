//! Handles: a generational table of slots for each kind of object.

mod object;
mod recent;
mod sweep;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};

use arc_swap::{ArcSwapOption, Guard};
use keel_core::refuse;
use parking_lot::Mutex;

pub(crate) use self::object::Object;
pub(crate) use self::recent::Recent;
use self::sweep::sweep;
pub(crate) use self::sweep::sweep_ended;
use super::guard::{Outcome, Refusal, catch, guard};
use super::status::{KEEL_ERROR_POISONED, KEEL_ERROR_STALE_HANDLE, KEEL_ERROR_WRONG_HANDLE_KIND, KeelStatus};

// A handle is its kind (8 bits), its slot's generation (32) and its slot's index (24).
const INDEX_BITS: u32 = 24;
const KIND_SHIFT: u32 = 56;
const FIRST_PAGE: usize = 16;
const PAGES: usize = 20;
const MOST_HANDLES: usize = FIRST_PAGE * ((1 << PAGES) - 1);

pub(crate) struct Entry<T> {
    handle: u64,
    poisoned: AtomicBool,
    vacated: AtomicBool,
    object: T,
}

impl<T> Entry<T> {
    #[inline]
    fn serve(&self, body: impl FnOnce(&T) -> Outcome) -> Outcome {
        catch(|| body(&self.object), || self.poisoned.store(true, Ordering::Relaxed))
    }
}

/// An object that stays in memory until this is dropped, even if another thread destroys it.
pub(crate) struct ObjectRef<T>(Guard<Option<Arc<Entry<T>>>>);

impl<T> ObjectRef<T> {
    #[inline]
    fn entry(&self) -> &Entry<T> {
        self.0.as_ref().expect("only a filled slot is held")
    }
}

impl<T> Deref for ObjectRef<T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        &self.entry().object
    }
}

type Page<T> = Box<[ArcSwapOption<Entry<T>>]>;

/// The handles of one kind. Looking one up takes no lock and writes to no shared memory.
pub(crate) struct Registry<T> {
    kind: u8,
    noun: &'static str,
    // Pages double in size and never move, so a reader needs no lock.
    pages: [OnceLock<Page<T>>; PAGES],
    allocation: Mutex<Allocation>,
    listed: Once,
}

struct Allocation {
    slots_used: usize,
    /// The next handle of each empty slot.
    free: Vec<u64>,
    /// The handles of objects that are part of another, by that owner and a number.
    parts: BTreeMap<(usize, u32), u64>,
}

impl<T: Object> Registry<T> {
    /// `kind` is unique and not zero. Each part has sixteen: 0x0_ shared, 0x1_ knowledge,
    /// 0x2_ state machines, 0x3_ map, 0x4_ paths, 0x5_ time, 0x6_ runtime, 0x7_ authoring.
    pub const fn new(kind: u8, noun: &'static str) -> Self {
        let allocation = Allocation { slots_used: 0, free: Vec::new(), parts: BTreeMap::new() };
        Self {
            kind,
            noun,
            pages: [const { OnceLock::new() }; PAGES],
            allocation: Mutex::new(allocation),
            listed: Once::new(),
        }
    }

    /// The whole body of an export that works on one object. A panic poisons that object.
    #[inline]
    pub fn with(&self, handle: u64, body: impl FnOnce(&T) -> Outcome) -> KeelStatus {
        guard(|| self.get(handle)?.entry().serve(body))
    }

    /// Looks up another object that a call needs.
    #[inline]
    pub fn get(&self, handle: u64) -> Outcome<ObjectRef<T>> {
        match self.find(handle) {
            Some(held) if !held.entry().poisoned.load(Ordering::Relaxed) && !held.is_poisoned() => Ok(held),
            found => Err(self.refusal(handle, found.is_some())),
        }
    }

    /// Like [`get`](Self::get), for an object that the host may leave out by passing zero.
    pub fn optional(&self, handle: u64) -> Outcome<Option<ObjectRef<T>>> {
        (handle != 0).then(|| self.get(handle)).transpose()
    }

    /// Gives the object a handle.
    pub fn insert(&'static self, object: T) -> Outcome<u64> {
        self.list();
        self.occupy(&mut self.allocation.lock(), object)
    }

    /// The one handle of an object that is part of another, such as a map's table of provinces.
    /// `key` is the `Shared::identity` that the object keeps alive, and a number.
    pub fn insert_part(&'static self, key: (usize, u32), object: impl FnOnce() -> T) -> Outcome<u64> {
        self.list();
        let mut allocation = self.allocation.lock();
        if let Some(&handle) = allocation.parts.get(&key).filter(|&&handle| self.find(handle).is_some()) {
            return Ok(handle);
        }
        let handle = self.occupy(&mut allocation, object())?;
        allocation.parts.insert(key, handle);
        Ok(handle)
    }

    /// The whole body of a `keel_*_destroy`. Zero is accepted, and so is a poisoned object.
    pub fn destroy(&self, handle: u64) -> KeelStatus {
        guard(|| {
            if handle != 0 {
                self.find(handle).ok_or_else(|| self.refusal(handle, false))?.end()?;
                // Of two threads that destroy one handle, only one finds it still there.
                self.vacate(handle).ok_or_else(|| self.refusal(handle, false))?;
                sweep(false);
            }
            Ok(())
        })
    }

    #[inline]
    fn slot(&self, handle: u64) -> Option<&ArcSwapOption<Entry<T>>> {
        let (page, offset) = locate(handle);
        self.pages.get(page)?.get()?.get(offset)
    }

    #[inline]
    fn find(&self, handle: u64) -> Option<ObjectRef<T>> {
        let held = self.slot(handle)?.load();
        held.as_ref().is_some_and(|entry| entry.handle == handle && !entry.object.has_ended()).then(|| ObjectRef(held))
    }

    #[cold]
    fn refusal(&self, handle: u64, poisoned: bool) -> Refusal {
        let noun = self.noun;
        if poisoned {
            Refusal::new(KEEL_ERROR_POISONED, format!("a panic has poisoned this {noun}; it can only be destroyed"))
        } else if handle == 0 {
            Refusal::new(KEEL_ERROR_STALE_HANDLE, format!("the {noun} handle is null"))
        } else if handle >> KIND_SHIFT == u64::from(self.kind) {
            Refusal::new(KEEL_ERROR_STALE_HANDLE, format!("this {noun} has been destroyed"))
        } else {
            Refusal::new(KEEL_ERROR_WRONG_HANDLE_KIND, format!("{handle:#x} is no {noun} handle"))
        }
    }

    fn occupy(&self, allocation: &mut Allocation, object: T) -> Outcome<u64> {
        let handle = match allocation.free.pop() {
            Some(handle) => handle,
            None if allocation.slots_used == MOST_HANDLES => {
                refuse!(LimitExceeded, "{MOST_HANDLES} {} handles are in use", self.noun)
            }
            None => {
                allocation.slots_used += 1;
                u64::from(self.kind) << KIND_SHIFT | (allocation.slots_used - 1) as u64
            }
        };
        let (page, offset) = locate(handle);
        let slots = self.pages[page].get_or_init(|| (0..FIRST_PAGE << page).map(|_| ArcSwapOption::empty()).collect());
        slots[offset].store(Some(Arc::new(Entry { handle, poisoned: false.into(), vacated: false.into(), object })));
        Ok(handle)
    }

    /// Empties the handle's slot. The entry is returned, so that it is dropped with no lock held.
    fn vacate(&self, handle: u64) -> Option<Arc<Entry<T>>> {
        let mut allocation = self.allocation.lock();
        let slot = self.slot(handle).filter(|slot| slot.load().as_ref().is_some_and(|entry| entry.handle == handle))?;
        let next = handle + (1 << INDEX_BITS);
        // A slot whose generations are used up stays empty, so that no old handle comes back to life.
        if next >> KIND_SHIFT == u64::from(self.kind) {
            allocation.free.push(next);
        }
        slot.swap(None).inspect(|entry| entry.vacated.store(true, Ordering::Relaxed))
    }
}

/// The page and the offset of a handle's slot.
#[inline]
fn locate(handle: u64) -> (usize, usize) {
    let position = (handle & ((1 << INDEX_BITS) - 1)) as usize + FIRST_PAGE;
    let page = (position.ilog2() - FIRST_PAGE.ilog2()) as usize;
    (page, position - (FIRST_PAGE << page))
}
