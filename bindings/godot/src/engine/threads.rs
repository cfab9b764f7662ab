//! Refuses calls from a script on any thread but the main one.
//!
//! With the `godot` crate alone, such a call panics or races with the main thread, and creating or freeing an object
//! aborts the process. Its feature `experimental-threads` only drops the crate's checks, which would let two threads
//! share our `Rc`s and `RefCell`s. So each callback that the crate registers is wrapped in a check.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use godot::global::godot_error;
use godot::sys::{
    self, GDExtensionClassInstancePtr as Instance, GDExtensionClassLibraryPtr as Library,
    GDExtensionConstStringNamePtr as Name,
};

use super::hooks;
use super::interface::{self, REGISTER_CLASS, REGISTER_METHOD, RegisterClass, RegisterMethod, spell};

thread_local! {
    static IS_MAIN: Cell<bool> = const { Cell::new(false) };
    static IS_TRANSLATING: Cell<bool> = const { Cell::new(false) };
}

/// Records this thread as the main one.
pub fn begin() {
    IS_MAIN.set(true);
}

pub fn is_main() -> bool {
    IS_MAIN.get()
}

/// Refuses calls on this thread too while `translate` runs, since a world is locked then.
pub fn while_translating<T>(translate: impl FnOnce() -> T) -> T {
    let before = (IS_MAIN.replace(false), IS_TRANSLATING.replace(true));
    let result = translate();
    IS_MAIN.set(before.0);
    IS_TRANSLATING.set(before.1);
    result
}

#[cold]
pub fn refuse(what: &str) {
    let cause = match IS_TRANSLATING.get() {
        true => "a Translation cannot use Keel while Keel asks it for a message",
        false => "Keel works only on the main thread; use `call_deferred`",
    };
    // This is the only way to log that the crate allows on any thread.
    godot_error!("Keel: {what}: {cause}");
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
        let guarded = sys::GDExtensionClassCreationInfo3 {
            class_userdata: keep(spell(name), *info),
            create_instance_func: (*info).create_instance_func.and(Some(create)),
            free_instance_func: Some(free),
            get_virtual_func: None,
            get_virtual_call_data_func: Some(find_virtual),
            call_virtual_with_data_func: Some(call_virtual),
            ..hooks::guard(name, *info)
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

/// The Rust half of an object whose last reference was dropped on another thread. It is freed later, on the main one.
struct DeferredFree {
    class: *mut c_void,
    instance: Instance,
}

// SAFETY: only the main thread dereferences the pointers.
unsafe impl Send for DeferredFree {}

static DEFERRED: Mutex<Vec<DeferredFree>> = Mutex::new(Vec::new());
static HAS_STRAYS: AtomicBool = AtomicBool::new(false);

unsafe extern "C" fn free(class: *mut c_void, instance: Instance) {
    // SAFETY: this is what `register_class` kept.
    let Class { info, .. } = unsafe { &*class.cast() };
    hooks::forget(info, instance);
    if !IS_MAIN.get() {
        DEFERRED.lock().unwrap_or_else(PoisonError::into_inner).push(DeferredFree { class, instance });
        HAS_STRAYS.store(true, Ordering::SeqCst);
    } else if let Some(free) = info.free_instance_func {
        // SAFETY: the crate's callback gets what it registered and the engine's instance, and never reads the object.
        unsafe { free(info.class_userdata, instance) };
    }
}

/// Frees the deferred objects. Call it on the main thread, at a point where a script may run.
#[cold]
pub fn free_deferred() {
    HAS_STRAYS.store(false, Ordering::SeqCst);
    let deferred = std::mem::take(&mut *DEFERRED.lock().unwrap_or_else(PoisonError::into_inner));
    // SAFETY: these are the engine's own arguments, which were stored unchanged.
    deferred.into_iter().for_each(|DeferredFree { class, instance }| unsafe { free(class, instance) });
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
        free_deferred();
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
