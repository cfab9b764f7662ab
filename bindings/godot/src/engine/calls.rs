//! Calls a script's callable and learns whether it took the arguments, which `Callable::call` does not tell.

use std::mem::MaybeUninit;

use godot::prelude::*;
use godot::sys;
use keel_core::base::Result;
use keel_core::refuse;

use super::interface::pointer;

/// `signature` is the arguments that the callable should take, for the message.
pub fn call(callable: &Callable, arguments: &[Variant], signature: &str) -> Result<Variant> {
    let (mut target, method) = (callable.to_variant(), StringName::from("call"));
    let pointers: Vec<sys::GDExtensionConstVariantPtr> =
        arguments.iter().map(|argument| std::ptr::from_ref(argument).cast()).collect();
    let (mut result, mut fault) = (MaybeUninit::<Variant>::uninit(), sys::default_call_error());
    // SAFETY: the crate's `Variant` is the engine's with nothing added, and the engine always constructs the result.
    let result = unsafe {
        sys::interface_fn!(variant_call)(
            (&raw mut target).cast(),
            pointer(&method),
            pointers.as_ptr(),
            pointers.len() as i64,
            result.as_mut_ptr().cast(),
            &raw mut fault,
        );
        result.assume_init()
    };
    if fault.error != sys::GDEXTENSION_CALL_OK {
        refuse!(InvalidArgument, "`{callable}` cannot be called with `({signature})`");
    }
    Ok(result)
}
