use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};
use std::thread::LocalKey;

use arc_swap::{ArcSwapOption, Guard};
use keel_core::base::Result;
use keel_core::refuse;
use keel_core::table::{Membership, Part, Shared};
use parking_lot::Mutex;

use super::guard::{Outcome, Refusal, catch, guard};
use super::scratch::with_kept;
use super::status::{KEEL_ERROR_POISONED, KEEL_ERROR_STALE_HANDLE, KEEL_ERROR_WRONG_HANDLE_KIND, KeelStatus};

// A handle is its kind (8 bits), its slot's generation (32) and its slot's index (24).
const INDEX_BITS: u32 = 24;
const KIND_SHIFT: u32 = 56;
const FIRST_PAGE: usize = 16;
const PAGES: usize = 20;
const MOST_HANDLES: usize = FIRST_PAGE * ((1 << PAGES) - 1);

/// What a handle stands for.
pub(crate) trait Object: Send + Sync + 'static {
    /// True once the object has ended with its owner, which makes its handle stale.
    fn has_ended(&self) -> bool {
        false
    }

    /// True if a panic left it unfit by way of another handle.
    fn is_poisoned(&self) -> bool {
        false
    }

    /// Ends the object at the host's wish, or refuses because something else owns it.
    fn end(&self) -> Result<()> {
        Ok(())
    }
}

impl<T: Send + Sync + 'static> Object for Arc<T> {}

impl<T: Send + 'static> Object for Mutex<T> {}

impl<T: Part> Object for Shared<T> {
    #[inline]
    fn has_ended(&self) -> bool {
        self.membership() == Membership::Ended
    }

    #[inline]
    fn is_poisoned(&self) -> bool {
        Shared::is_poisoned(self)
    }

    fn end(&self) -> Result<()> {
        self.end_alone()
    }
}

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

/// A thread's hold on the object that it last read.
pub(crate) type Recent<T> = Cell<Option<Arc<Entry<T>>>>;

/// An object that stays in memory until this is dropped, even if another thread destroys it.
pub(crate) struct Held<T>(Guard<Option<Arc<Entry<T>>>>);

impl<T> Held<T> {
    #[inline]
    fn entry(&self) -> &Entry<T> {
        self.0.as_ref().expect("only a filled slot is held")
    }
}

impl<T> Deref for Held<T> {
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
    ledger: Mutex<Ledger>,
    listed: Once,
}

struct Ledger {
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
        let ledger = Ledger { slots_used: 0, free: Vec::new(), parts: BTreeMap::new() };
        Self { kind, noun, pages: [const { OnceLock::new() }; PAGES], ledger: Mutex::new(ledger), listed: Once::new() }
    }

    /// The whole body of an export that works on one object. A panic poisons that object.
    #[inline]
    pub fn with(&self, handle: u64, body: impl FnOnce(&T) -> Outcome) -> KeelStatus {
        guard(|| self.get(handle)?.entry().serve(body))
    }

    /// A further object of a call.
    #[inline]
    pub fn get(&self, handle: u64) -> Outcome<Held<T>> {
        match self.find(handle) {
            Some(held) if !held.entry().poisoned.load(Ordering::Relaxed) && !held.is_poisoned() => Ok(held),
            found => Err(self.refusal(handle, found.is_some())),
        }
    }

    /// A further object that the host may leave out by passing zero.
    pub fn optional(&self, handle: u64) -> Outcome<Option<Held<T>>> {
        (handle != 0).then(|| self.get(handle)).transpose()
    }

    /// Gives the object a handle.
    pub fn insert(&'static self, object: T) -> Outcome<u64> {
        self.list();
        self.occupy(&mut self.ledger.lock(), object)
    }

    /// The one handle of an object that is part of another, such as a map's table of provinces.
    /// `key` is the `Shared::identity` that the object keeps alive, and a number.
    pub fn insert_part(&'static self, key: (usize, u32), object: impl FnOnce() -> T) -> Outcome<u64> {
        self.list();
        let mut ledger = self.ledger.lock();
        if let Some(&handle) = ledger.parts.get(&key).filter(|&&handle| self.find(handle).is_some()) {
            return Ok(handle);
        }
        let handle = self.occupy(&mut ledger, object())?;
        ledger.parts.insert(key, handle);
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
    fn find(&self, handle: u64) -> Option<Held<T>> {
        let held = self.slot(handle)?.load();
        held.as_ref().is_some_and(|entry| entry.handle == handle && !entry.object.has_ended()).then(|| Held(held))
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

    fn occupy(&self, ledger: &mut Ledger, object: T) -> Outcome<u64> {
        let handle = match ledger.free.pop() {
            Some(handle) => handle,
            None if ledger.slots_used == MOST_HANDLES => {
                refuse!(LimitExceeded, "{MOST_HANDLES} {} handles are in use", self.noun)
            }
            None => {
                ledger.slots_used += 1;
                u64::from(self.kind) << KIND_SHIFT | (ledger.slots_used - 1) as u64
            }
        };
        let (page, offset) = locate(handle);
        let slots = self.pages[page].get_or_init(|| (0..FIRST_PAGE << page).map(|_| ArcSwapOption::empty()).collect());
        slots[offset].store(Some(Arc::new(Entry { handle, poisoned: false.into(), vacated: false.into(), object })));
        Ok(handle)
    }

    /// Empties the handle's slot. The entry is returned, so that it is dropped with no lock held.
    fn vacate(&self, handle: u64) -> Option<Arc<Entry<T>>> {
        let mut ledger = self.ledger.lock();
        let slot = self.slot(handle).filter(|slot| slot.load().as_ref().is_some_and(|entry| entry.handle == handle))?;
        let next = handle + (1 << INDEX_BITS);
        // A slot whose generations are used up stays empty, so that no old handle comes back to life.
        if next >> KIND_SHIFT == u64::from(self.kind) {
            ledger.free.push(next);
        }
        slot.swap(None).inspect(|entry| entry.vacated.store(true, Ordering::Relaxed))
    }

    fn list(&'static self) {
        self.listed.call_once(|| REGISTRIES.lock().push(self));
    }
}

impl<T: Send + Sync + 'static> Registry<Arc<T>> {
    /// As `with`, for reads so short that the two atomic writes of a lookup would be most of their time. The price is
    /// that a destroyed object stays in memory until each thread whose `recent` it is reads again or ends.
    #[inline]
    pub fn with_recent(
        &self,
        recent: &'static LocalKey<Recent<Arc<T>>>,
        handle: u64,
        body: impl FnOnce(&Arc<T>) -> Outcome,
    ) -> KeelStatus {
        let is_fit = |entry: &Entry<_>| {
            entry.handle == handle && !entry.poisoned.load(Ordering::Relaxed) && !entry.vacated.load(Ordering::Relaxed)
        };
        guard(|| {
            with_kept(recent, |kept| {
                let entry = match kept.as_deref() {
                    Some(entry) if is_fit(entry) => entry,
                    _ => self.look_up_anew(kept, handle)?,
                };
                entry.serve(body)
            })
        })
    }

    #[cold]
    fn look_up_anew<'a>(&self, kept: &'a mut Option<Arc<Entry<Arc<T>>>>, handle: u64) -> Outcome<&'a Entry<Arc<T>>> {
        *kept = None;
        *kept = Guard::into_inner(self.get(handle)?.0);
        Ok(kept.as_ref().expect("only a filled slot is held"))
    }
}

/// The page and the offset of a handle's slot.
#[inline]
fn locate(handle: u64) -> (usize, usize) {
    let position = (handle & ((1 << INDEX_BITS) - 1)) as usize + FIRST_PAGE;
    let page = (position.ilog2() - FIRST_PAGE.ilog2()) as usize;
    (page, position - (FIRST_PAGE << page))
}

trait Sweep: Sync {
    fn sweep(&self, thorough: bool);
}

static REGISTRIES: Mutex<Vec<&'static dyn Sweep>> = Mutex::new(Vec::new());

impl<T: Object> Sweep for Registry<T> {
    fn sweep(&self, thorough: bool) {
        let parts =
            self.ledger.lock().parts.extract_if(.., |_, handle| self.find(*handle).is_none()).collect::<Vec<_>>();
        parts.into_iter().for_each(|(_, handle)| drop(self.vacate(handle)));
        for slot in self.pages.iter().map_while(OnceLock::get).flatten().take_while(|_| thorough) {
            if let Some(entry) = slot.load_full().filter(|entry| entry.object.has_ended()) {
                self.vacate(entry.handle);
            }
        }
    }
}

fn sweep(thorough: bool) {
    (0..).map_while(|index| REGISTRIES.lock().get(index).copied()).for_each(|registry| registry.sweep(thorough));
}

/// Frees the memory behind handles whose objects ended with a world. Call it when one has ended.
pub(crate) fn sweep_ended() {
    sweep(true);
}

#[cfg(test)]
mod tests {
    use keel_core::table::{Store, Table};

    use super::*;
    use crate::abi::status::*;

    fn status<T: Object>(registry: &Registry<T>, handle: u64) -> KeelStatus {
        registry.with(handle, |_| Ok(()))
    }

    #[test]
    fn a_reused_slot_does_not_revive_its_old_handle() {
        static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF0, "number");
        let handles: Vec<_> = (0..100).map(|number| NUMBERS.insert(Arc::new(number)).unwrap()).collect();
        assert!(handles.iter().map(|&handle| **NUMBERS.get(handle).unwrap()).eq(0..100));
        assert_eq!([NUMBERS.destroy(handles[70]), NUMBERS.destroy(handles[70])], [KEEL_OK, KEEL_ERROR_STALE_HANDLE]);
        let reused = NUMBERS.insert(Arc::new(7)).unwrap();
        assert_eq!(locate(reused), locate(handles[70]));
        assert_eq!([status(&NUMBERS, reused), status(&NUMBERS, handles[70])], [KEEL_OK, KEEL_ERROR_STALE_HANDLE]);
        assert_eq!(status(&NUMBERS, u64::MAX), KEEL_ERROR_WRONG_HANDLE_KIND);
    }

    #[test]
    fn a_panic_poisons_only_its_object() {
        static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF1, "number");
        let [hit, other] = [1, 2].map(|number| NUMBERS.insert(Arc::new(number)).unwrap());
        assert_eq!(NUMBERS.with(hit, |_| NUMBERS.get(other).map(|_held| panic!("planted"))), KEEL_ERROR_PANIC);
        assert_eq!([status(&NUMBERS, hit), status(&NUMBERS, other)], [KEEL_ERROR_POISONED, KEEL_OK]);
        assert_eq!(NUMBERS.destroy(hit), KEEL_OK);
    }

    #[test]
    fn an_object_outlives_a_destroy_during_a_call_and_no_longer() {
        static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF2, "number");
        let number = Arc::new(1);
        let handle = NUMBERS.insert(number.clone()).unwrap();
        let held = NUMBERS.get(handle).unwrap();
        assert_eq!((NUMBERS.destroy(handle), Arc::strong_count(&number)), (KEEL_OK, 2));
        drop(held);
        assert_eq!(Arc::strong_count(&number), 1);
    }

    #[test]
    fn a_recent_object_answers_as_a_lookup_does_and_is_let_go_at_the_next_read() {
        static NUMBERS: Registry<Arc<u32>> = Registry::new(0xF4, "number");
        thread_local!(static RECENT: Recent<Arc<u32>> = const { Cell::new(None) });
        let read = |handle| {
            let mut seen = 0;
            let status = NUMBERS.with_recent(&RECENT, handle, |number| {
                seen = **number;
                Ok(())
            });
            (status, seen)
        };
        let number = Arc::new(1);
        let [one, two] = [number.clone(), Arc::new(2)].map(|number| NUMBERS.insert(number).unwrap());
        assert_eq!([one, one, two, one].map(read), [1, 1, 2, 1].map(|number| (KEEL_OK, number)));
        assert_eq!(std::thread::spawn(move || NUMBERS.destroy(one)).join().unwrap(), KEEL_OK);
        assert_eq!((read(one), Arc::strong_count(&number)), ((KEEL_ERROR_STALE_HANDLE, 0), 1));
        assert_eq!(NUMBERS.with_recent(&RECENT, two, |_| panic!("planted")), KEEL_ERROR_PANIC);
        assert_eq!([read(two).0, status(&NUMBERS, two)], [KEEL_ERROR_POISONED; 2]);
    }

    #[test]
    fn an_adopted_part_is_freed_when_its_world_ends() {
        static PARTS: Registry<Shared<Table>> = Registry::new(0xF3, "part");
        let (store, part) = (Store::new(None), Shared::new(Table::default()));
        let handle = PARTS.insert(part.clone()).unwrap();
        store.adopt("part", &part).unwrap();
        assert_eq!(PARTS.destroy(handle), KEEL_ERROR_WRONG_STATE);
        drop(store);
        assert_eq!(status(&PARTS, handle), KEEL_ERROR_STALE_HANDLE);
        sweep_ended();
        assert!(PARTS.slot(handle).unwrap().load().is_none());
    }
}
