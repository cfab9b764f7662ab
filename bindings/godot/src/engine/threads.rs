//! Turns away a script that uses Keel from a thread other than the main one.
//!
//! Left to the `godot` crate, such a call panics or races with the main thread, and creating or freeing an object
//! aborts the process. So each callback that the crate registers gets a check in front of it.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use godot::global::godot_error;
use godot::sys::{
    self, GDExtensionClassInstancePtr as Instance, GDExtensionClassLibraryPtr as Library,
    GDExtensionConstStringNamePtr as Name,
};

use super::interface::{self, REGISTER_CLASS, REGISTER_METHOD, RegisterClass, RegisterMethod, spell};

thread_local! {
    static IS_MAIN: Cell<bool> = const { Cell::new(false) };
}

/// Takes this thread for the main one.
pub fn begin() {
    IS_MAIN.set(true);
}

#[cold]
fn refuse(what: &str) {
    // Of the engine's ways to log, the crate allows only this one on any thread.
    godot_error!("Keel: {what}: Keel works only on the main thread; use `call_deferred`");
}

/// What the crate registered, which the engine hands back to each check as its user data.
struct Original<T> {
    name: String,
    info: T,
}

type Class = Original<sys::GDExtensionClassCreationInfo3>;
type Method = Original<sys::GDExtensionClassMethodInfo>;

/// It is never freed, since the engine may call until the library is gone.
fn keep<T>(name: String, info: T) -> *mut c_void {
    Box::into_raw(Box::new(Original { name, info })).cast()
}

pub unsafe extern "C" fn register_class(
    library: Library,
    name: Name,
    parent: Name,
    info: *const sys::GDExtensionClassCreationInfo3,
) {
    // SAFETY: the crate passes what the engine's function demands. No other callback of its reads the user data.
    unsafe {
        let Some(register) = interface::find::<RegisterClass>(REGISTER_CLASS) else { return };
        let hooks = Hooks { set: (*info).set_func, notify: (*info).notification_func, print: (*info).to_string_func };
        let hooks = hooks.guarded(spell(name));
        let guarded = sys::GDExtensionClassCreationInfo3 {
            class_userdata: keep(spell(name), *info),
            create_instance_func: (*info).create_instance_func.and(Some(create)),
            free_instance_func: Some(free),
            get_virtual_func: None,
            get_virtual_call_data_func: Some(find_virtual),
            call_virtual_with_data_func: Some(call_virtual),
            set_func: hooks.set,
            notification_func: hooks.notify,
            to_string_func: hooks.print,
            ..*info
        };
        register(library, name, parent, &raw const guarded);
    }
}

pub unsafe extern "C" fn register_method(library: Library, class: Name, info: *const sys::GDExtensionClassMethodInfo) {
    // SAFETY: the crate passes what the engine's function demands.
    unsafe {
        let Some(register) = interface::find::<RegisterMethod>(REGISTER_METHOD) else { return };
        let guarded = sys::GDExtensionClassMethodInfo {
            method_userdata: keep(format!("{}.{}", spell(class), spell((*info).name)), *info),
            call_func: (*info).call_func.and(Some(call)),
            ptrcall_func: (*info).ptrcall_func.and(Some(call_typed)),
            ..*info
        };
        register(library, class, &raw const guarded);
    }
}

unsafe extern "C" fn create(class: *mut c_void) -> sys::GDExtensionObjectPtr {
    // SAFETY: this is what `register_class` kept.
    let Class { name, info } = unsafe { &*class.cast() };
    match info.create_instance_func {
        // SAFETY: the crate's callback gets what it registered.
        Some(create) if IS_MAIN.get() => unsafe { create(info.class_userdata) },
        _ => {
            refuse(&format!("no {name} was created"));
            null_mut()
        }
    }
}

/// The Rust half of an object whose last reference went on another thread, which no script can foresee.
struct Stray {
    class: *mut c_void,
    instance: Instance,
}

// SAFETY: only the main thread looks behind the pointers.
unsafe impl Send for Stray {}

static STRAYS: Mutex<Vec<Stray>> = Mutex::new(Vec::new());
static HAS_STRAYS: AtomicBool = AtomicBool::new(false);

unsafe extern "C" fn free(class: *mut c_void, instance: Instance) {
    // SAFETY: this is what `register_class` kept.
    let Class { info, .. } = unsafe { &*class.cast() };
    if !IS_MAIN.get() {
        STRAYS.lock().unwrap_or_else(PoisonError::into_inner).push(Stray { class, instance });
        HAS_STRAYS.store(true, Ordering::SeqCst);
    } else if let Some(free) = info.free_instance_func {
        // SAFETY: the crate's callback gets what it registered and the engine's instance, and never reads the object.
        unsafe { free(info.class_userdata, instance) };
    }
}

/// For the main thread, at a point where a script may run.
#[cold]
pub fn free_strays() {
    HAS_STRAYS.store(false, Ordering::SeqCst);
    let strays = std::mem::take(&mut *STRAYS.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: these are the engine's own arguments, which were put by.
    strays.into_iter().for_each(|Stray { class, instance }| unsafe { free(class, instance) });
}

/// What the crate registered for a method, if it may run.
///
/// # Safety
/// `method` is what `register_method` kept.
#[inline]
unsafe fn admit(method: *mut c_void) -> Option<&'static sys::GDExtensionClassMethodInfo> {
    // SAFETY: the caller says so.
    let Method { name, info } = unsafe { &*method.cast() };
    if !IS_MAIN.get() {
        refuse(&format!("`{name}` did nothing"));
        return None;
    }
    if HAS_STRAYS.load(Ordering::Relaxed) {
        free_strays();
    }
    Some(info)
}

unsafe extern "C" fn call(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the crate's callback gets what it registered, and the engine's arguments.
    unsafe {
        if let Some(&sys::GDExtensionClassMethodInfo { call_func: Some(call), method_userdata, .. }) = admit(method) {
            call(method_userdata, instance, arguments, count, result, error);
        }
    }
}

unsafe extern "C" fn call_typed(
    method: *mut c_void,
    instance: Instance,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the crate's callback gets what it registered, and the engine's arguments.
    unsafe {
        if let Some(&sys::GDExtensionClassMethodInfo { ptrcall_func: Some(call), method_userdata, .. }) = admit(method)
        {
            call(method_userdata, instance, arguments, result);
        }
    }
}

/// The crate's function for one of the engine's virtual methods, which comes back to `call_virtual`.
unsafe extern "C" fn find_virtual(class: *mut c_void, name: Name) -> *mut c_void {
    // SAFETY: this is what `register_class` kept. The crate only compares the name, which any thread may do.
    unsafe {
        let Class { info, .. } = &*class.cast();
        let found = info.get_virtual_func.and_then(|find| find(info.class_userdata, name));
        found.map_or(null_mut(), |function| function as *mut c_void)
    }
}

unsafe extern "C" fn call_virtual(
    instance: Instance,
    _name: Name,
    function: *mut c_void,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    // SAFETY: this is what `find_virtual` gave, and it gets the engine's arguments.
    unsafe {
        match transmute::<*mut c_void, sys::GDExtensionClassCallVirtual>(function) {
            Some(call) if IS_MAIN.get() => call(instance, arguments, result),
            _ if HAS_WARNED.swap(true, Ordering::Relaxed) => {}
            _ => refuse("a node in a `process_thread_group` is not updated"),
        }
    }
}

/// The callbacks that get no user data. A class with any takes a slot, whose number is compiled into its checks.
#[derive(Clone, Copy)]
struct Hooks {
    set: sys::GDExtensionClassSet,
    notify: sys::GDExtensionClassNotification2,
    print: sys::GDExtensionClassToString,
}

const CHECKS: [Hooks; 6] = [checks::<0>(), checks::<1>(), checks::<2>(), checks::<3>(), checks::<4>(), checks::<5>()];

static SLOTS: [OnceLock<Original<Hooks>>; CHECKS.len()] = [const { OnceLock::new() }; CHECKS.len()];

impl Hooks {
    fn guarded(self, class: String) -> Self {
        if self.set.is_none() && self.notify.is_none() && self.print.is_none() {
            return self;
        }
        let claim =
            |slot: &OnceLock<_>| slot.get_or_init(|| Original { name: class.clone(), info: self }).name == class;
        let checks = CHECKS[SLOTS.iter().position(claim).expect("CHECKS has a slot for each class with hooks")];
        Self {
            set: self.set.and(checks.set),
            notify: self.notify.and(checks.notify),
            print: self.print.and(checks.print),
        }
    }

    fn on_main(slot: usize) -> Option<Self> {
        SLOTS[slot].get().filter(|_| IS_MAIN.get()).map(|original| original.info)
    }
}

/// On another thread they answer as for a class without them. A property then meets the check of its setter.
const fn checks<const SLOT: usize>() -> Hooks {
    unsafe extern "C" fn set<const SLOT: usize>(
        instance: Instance,
        name: Name,
        value: sys::GDExtensionConstVariantPtr,
    ) -> sys::GDExtensionBool {
        // SAFETY: the crate's callback gets the engine's arguments.
        Hooks::on_main(SLOT).and_then(|own| own.set).map_or(0, |set| unsafe { set(instance, name, value) })
    }

    unsafe extern "C" fn notify<const SLOT: usize>(instance: Instance, what: i32, reversed: sys::GDExtensionBool) {
        if let Some(notify) = Hooks::on_main(SLOT).and_then(|own| own.notify) {
            // SAFETY: as in `set`.
            unsafe { notify(instance, what, reversed) };
        }
    }

    unsafe extern "C" fn print<const SLOT: usize>(
        instance: Instance,
        is_valid: *mut sys::GDExtensionBool,
        text: sys::GDExtensionStringPtr,
    ) {
        // SAFETY: as in `set`, and the engine gave `is_valid` to be written.
        unsafe {
            match Hooks::on_main(SLOT).and_then(|own| own.print) {
                Some(print) => print(instance, is_valid, text),
                None => {
                    refuse("an object was not put into words");
                    *is_valid = 0;
                }
            }
        }
    }

    Hooks { set: Some(set::<SLOT>), notify: Some(notify::<SLOT>), print: Some(print::<SLOT>) }
}
