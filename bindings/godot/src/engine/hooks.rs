//! The thread check for the callbacks that get an instance and no user data: `_set`, `_notification` and `_to_string`.
//!
//! To find the crate's own callback, the instances of a class that has one are recorded as they are made.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use godot::sys::{
    self, GDExtensionClassCreationInfo3 as ClassInfo, GDExtensionClassInstancePtr as Instance,
    GDExtensionConstStringNamePtr as Name,
};

use super::interface::{self, SET_INSTANCE, SetInstance};
use super::threads::{is_main, refuse};

#[derive(Clone, Copy)]
struct Hooks {
    set: sys::GDExtensionClassSet,
    notify: sys::GDExtensionClassNotification2,
    print: sys::GDExtensionClassToString,
}

impl Hooks {
    fn of_class(info: &ClassInfo) -> Option<Self> {
        let hooks = Self { set: info.set_func, notify: info.notification_func, print: info.to_string_func };
        (hooks.set.is_some() || hooks.notify.is_some() || hooks.print.is_some()).then_some(hooks)
    }

    /// `None` off the main thread, where the callbacks behave as if the class had no hooks.
    fn on_main(instance: Instance) -> Option<Self> {
        is_main().then(|| records().instances.get(&instance.addr()).copied())?
    }
}

struct Records {
    /// By [`identity`].
    classes: BTreeMap<usize, Option<Hooks>>,
    /// By address.
    instances: BTreeMap<usize, Hooks>,
}

fn records() -> MutexGuard<'static, Records> {
    static RECORDS: Mutex<Records> = Mutex::new(Records { classes: BTreeMap::new(), instances: BTreeMap::new() });
    RECORDS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The identity of a `StringName`: the address of its interned text, which lives as long as a class has that name.
///
/// # Safety
/// `name` points to a `StringName`.
unsafe fn identity(name: Name) -> usize {
    // SAFETY: the caller says so.
    unsafe { *name.cast() }
}

/// The class's info, with each hook wrapped in the thread check.
///
/// # Safety
/// `name` points to a `StringName`.
pub unsafe fn guard(name: Name, info: ClassInfo) -> ClassInfo {
    // SAFETY: the caller says so.
    records().classes.insert(unsafe { identity(name) }, Hooks::of_class(&info));
    ClassInfo {
        set_func: info.set_func.and(Some(set)),
        notification_func: info.notification_func.and(Some(notify)),
        to_string_func: info.to_string_func.and(Some(print)),
        ..info
    }
}

pub unsafe extern "C" fn set_instance(object: sys::GDExtensionObjectPtr, class: Name, instance: Instance) {
    static ENGINES: OnceLock<Option<SetInstance>> = OnceLock::new();
    // SAFETY: the crate passes what the engine's function demands, and that name has that type.
    unsafe {
        let mut records = records();
        if let Some(&Some(hooks)) = records.classes.get(&identity(class)) {
            records.instances.insert(instance.addr(), hooks);
        }
        drop(records);
        if let Some(set_instance) = ENGINES.get_or_init(|| interface::find(SET_INSTANCE)) {
            set_instance(object, class, instance);
        }
    }
}

pub fn forget(class: &ClassInfo, instance: Instance) {
    if Hooks::of_class(class).is_some() {
        records().instances.remove(&instance.addr());
    }
}

/// Off the main thread this declines, so the engine calls the property's setter, which has its own check.
unsafe extern "C" fn set(
    instance: Instance,
    name: Name,
    value: sys::GDExtensionConstVariantPtr,
) -> sys::GDExtensionBool {
    // SAFETY: the crate's callback gets the engine's arguments.
    Hooks::on_main(instance).and_then(|own| own.set).map_or(0, |set| unsafe { set(instance, name, value) })
}

unsafe extern "C" fn notify(instance: Instance, what: i32, reversed: sys::GDExtensionBool) {
    if let Some(notify) = Hooks::on_main(instance).and_then(|own| own.notify) {
        // SAFETY: as in `set`.
        unsafe { notify(instance, what, reversed) };
    }
}

unsafe extern "C" fn print(instance: Instance, is_valid: *mut sys::GDExtensionBool, text: sys::GDExtensionStringPtr) {
    // SAFETY: as in `set`, and the engine gave `is_valid` to be written.
    unsafe {
        match Hooks::on_main(instance).and_then(|own| own.print) {
            Some(print) => print(instance, is_valid, text),
            None => {
                refuse("an object was not put into words");
                *is_valid = 0;
            }
        }
    }
}
