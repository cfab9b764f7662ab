use keel::authoring::*;

use crate::*;

#[expect(clippy::ptr_arg, reason = "it is given what `bounded` makes")]
fn loads(text: &String) -> KeelStatus {
    let mut value = vec![0; 2 * text.len().min(1 << 26) + (1 << 25)];
    unsafe {
        let settings = got(|out| keel_settings_create(c"Game".as_ptr(), NUL, null(), out));
        let (data, size) = (text.as_ptr().cast(), text.len());
        keel_settings_load_bytes(settings, data, size, 0, value.as_mut_ptr(), value.len(), null_mut())
    }
}

#[test]
fn nesting() {
    bounded(100, 1_000_000, |depth| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth)), loads);
}

#[test]
#[ignore = "slow"]
fn bytes_and_values() {
    bounded(1 << 26, 1 << 29, |size| format!(r#"{{"a":"{}"}}"#, letters(size - 8)), loads);
    bounded(1 << 21, 30_000_000, |values| format!(r#"{{"a":[{}1]}}"#, "1,".repeat(values - 3)), loads);
}

#[test]
fn names_and_generators() {
    bounded(100, 1 << 20, letters, |name| unsafe { keel_settings_create(chars(name), name.len(), null(), &mut 0) });
    let project = got(|out| unsafe { keel_generators_create(null(), out) });
    fills(1000, 0, |index| {
        named(index, |name, size| unsafe { keel_generators_add(project, name, size, null(), &mut 0) })
    });
}
