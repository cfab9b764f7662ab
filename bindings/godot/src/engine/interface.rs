//! The engine's C functions, and a `get_proc_address` that substitutes our wrappers for some of them.

use std::ffi::{CStr, c_char, c_void};
use std::mem::{transmute, transmute_copy};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{PoisonError, RwLock};

use godot::builtin::StringName;
use godot::sys;

use super::{constants, hooks, threads};

pub const REGISTER_CLASS: &CStr = c"classdb_register_extension_class3";
pub const REGISTER_METHOD: &CStr = c"classdb_register_extension_class_method";
pub const REGISTER_CONSTANT: &CStr = c"classdb_register_extension_class_integer_constant";
pub const SET_INSTANCE: &CStr = c"object_set_instance";
pub const LOAD_HELP: &CStr = c"editor_help_load_xml_from_utf8_chars_and_len";

pub type RegisterClass = sys::GDExtensionInterfaceClassdbRegisterExtensionClass3;
pub type RegisterMethod = sys::GDExtensionInterfaceClassdbRegisterExtensionClassMethod;
pub type RegisterConstant = sys::GDExtensionInterfaceClassdbRegisterExtensionClassIntegerConstant;
pub type SetInstance = sys::GDExtensionInterfaceObjectSetInstance;
pub type LoadHelp = sys::GDExtensionInterfaceEditorHelpLoadXmlFromUtf8CharsAndLen;
type Function = unsafe extern "C" fn();

// What the engine gave the entry point. Android calls that on one thread, and registers the classes on another.
static LOOK_UP: RwLock<sys::GDExtensionInterfaceGetProcAddress> = RwLock::new(None);
static LIBRARY: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

/// Keeps the engine's look-up, and returns the one for the crate.
pub fn open(
    look_up: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
) -> sys::GDExtensionInterfaceGetProcAddress {
    *LOOK_UP.write().unwrap_or_else(PoisonError::into_inner) = look_up;
    LIBRARY.store(library.cast(), Ordering::SeqCst);
    Some(look_up_with_ours)
}

pub fn library() -> sys::GDExtensionClassLibraryPtr {
    LIBRARY.load(Ordering::SeqCst).cast()
}

/// The engine's own function of a name.
///
/// # Safety
/// `F` is the type that the engine's header gives that name.
pub unsafe fn find<F>(name: &CStr) -> Option<F> {
    let look_up = (*LOOK_UP.read().unwrap_or_else(PoisonError::into_inner))?;
    // SAFETY: the look-up takes a C string, and the caller knows the type.
    unsafe { look_up(name.as_ptr()).map(|found| transmute_copy::<Function, F>(&found)) }
}

unsafe extern "C" fn look_up_with_ours(name: *const c_char) -> Option<Function> {
    // SAFETY: `name` is a C string, and each of ours has the type of the function that it stands in for.
    unsafe {
        let name = CStr::from_ptr(name);
        find::<Function>(name).map(|own| match name {
            _ if name == REGISTER_CLASS => transmute::<RegisterClass, Function>(threads::register_class),
            _ if name == REGISTER_METHOD => transmute::<RegisterMethod, Function>(threads::register_method),
            _ if name == SET_INSTANCE => transmute::<SetInstance, Function>(hooks::set_instance),
            _ if name == LOAD_HELP => transmute::<LoadHelp, Function>(constants::load_help),
            _ => own,
        })
    }
}

/// The crate's `StringName` is the engine's, with nothing added.
pub fn pointer(name: &StringName) -> sys::GDExtensionConstStringNamePtr {
    std::ptr::from_ref(name).cast()
}

/// # Safety
/// `name` points to a `StringName`.
pub unsafe fn spell(name: sys::GDExtensionConstStringNamePtr) -> String {
    // SAFETY: see `pointer`.
    unsafe { &*name.cast::<StringName>() }.to_string()
}
