//! Registers the constants of named enums, and adds them to the editor's help.

use std::ffi::c_char;

use godot::builtin::StringName;
use godot::sys;

use super::interface::{self, LOAD_HELP, LoadHelp, REGISTER_CONSTANT, RegisterConstant, pointer};
use crate::bridge::enums::Declaration;
use crate::{enums, fsm, runtime};

fn declarations() -> impl Iterator<Item = Declaration> {
    [enums::declarations(), fsm::enums(), runtime::enums()].into_iter().flatten()
}

/// Call it after the classes have been registered.
pub fn register() {
    // SAFETY: that name has that type.
    let Some(register) = (unsafe { interface::find::<RegisterConstant>(REGISTER_CONSTANT) }) else { return };
    for Declaration { class, name, constants } in declarations() {
        for &(constant, number, _) in constants {
            let [class, name, constant] = [class, name, constant].map(StringName::from);
            // SAFETY: the names outlive the call, which copies them.
            unsafe { register(interface::library(), pointer(&class), pointer(&name), pointer(&constant), number, 0) };
        }
    }
}

/// Takes the help of one class from the crate, and gives it to the editor with the class's enums.
pub unsafe extern "C" fn load_help(page: *const c_char, length: sys::GDExtensionInt) {
    // SAFETY: the crate passes a text and its length, and the editor copies ours before the call returns.
    unsafe {
        let page = with_enums(&String::from_utf8_lossy(std::slice::from_raw_parts(page.cast(), length as usize)));
        if let Some(load) = interface::find::<LoadHelp>(LOAD_HELP) {
            load(page.as_ptr().cast(), page.len() as i64);
        }
    }
}

fn with_enums(page: &str) -> String {
    let mut entries = String::new();
    for own in declarations().filter(|one| page.contains(&format!("<class name=\"{}\"", one.class))) {
        for (name, number, help) in own.constants {
            let (group, help) = (own.name, markup(help));
            entries += &format!("<constant name=\"{name}\" value=\"{number}\" enum=\"{group}\">{help}</constant>");
        }
    }
    page.replace("</class>", &format!("<constants>{entries}</constants></class>"))
}

/// A line of a doc comment in the editor's markup.
fn markup(help: &str) -> String {
    let help = help.trim().replace('&', "&amp;").replace('<', "&lt;");
    let parts = help.split('`').enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { format!("[code]{part}[/code]") } else { part.to_owned() }).collect()
}
