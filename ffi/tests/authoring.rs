//! Settings, generators and undo through the C ABI, on real files.

#![expect(unsafe_code, reason = "calls the ABI as a host does")]

mod support;

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

use keel::authoring::*;
use keel::diagnostics::*;
use keel::knowledge::*;
use keel::*;
use support::{ok, refused, text_of};
use tempfile::TempDir;

const WHOLE: usize = KEEL_NUL_TERMINATED;

struct Project {
    folder: TempDir,
    root: CString,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { root: CString::new(folder.path().to_str().unwrap()).unwrap(), folder }
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(path)).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        std::fs::write(self.folder.path().join(path), text).unwrap();
    }

    fn settings(&self, location: u32) -> KeelSettings {
        let (root, defaults, mut settings) = (self.root.as_ptr(), c"{\"Count\": 3}".as_ptr(), 0);
        let (root_length, defaults_length) = (WHOLE, WHOLE);
        let base = KeelSettingsOptions { location, delivered: 1, ..Default::default() };
        let options = KeelSettingsOptions { root, root_length, defaults, defaults_length, ..base };
        ok(unsafe { keel_settings_create(c"Waves".as_ptr(), WHOLE, &options, &mut settings) });
        settings
    }

    /// `Forge` (id 1), which comes after `Waves` (id 2).
    fn generators(&self) -> KeelGenerators {
        let options = KeelProjectOptions { root: self.root.as_ptr(), root_length: WHOLE, ..Default::default() };
        let forge = KeelGeneratorOptions { after: c"waves\n".as_ptr(), after_length: WHOLE, ..Default::default() };
        let (settings, inputs) = (self.settings(KEEL_LOCATION_PROJECT_SETTINGS), c"a.txt\nb.txt".as_ptr());
        let waves = KeelGeneratorOptions { settings, inputs, inputs_length: WHOLE, ..Default::default() };
        let (mut generators, mut id) = (0, 0);
        unsafe {
            ok(keel_generators_create(&options, &mut generators));
            ok(keel_generators_add(generators, c"Forge".as_ptr(), WHOLE, &forge, null_mut()));
            ok(keel_generators_add(generators, c"Waves".as_ptr(), WHOLE, &waves, &mut id));
        }
        ok(keel_settings_destroy(settings));
        assert_eq!(id, 2);
        generators
    }
}

fn load(settings: KeelSettings) -> String {
    text_of(|buffer, room, needed| unsafe { keel_settings_load(settings, 0, buffer, room, needed) })
}

fn save(settings: KeelSettings, value: &CStr, seen: &CStr) -> KeelStatus {
    unsafe { keel_settings_save(settings, value.as_ptr(), WHOLE, seen.as_ptr(), WHOLE, 0) }
}

fn next(generators: KeelGenerators) -> u32 {
    let mut id = 0;
    ok(unsafe { keel_generators_next(generators, 0, &mut id) });
    id
}

#[test]
fn settings_are_saved_beside_what_the_caller_does_not_know() {
    let project = Project::new();
    let (settings, path) = (project.settings(KEEL_LOCATION_PROJECT_FOLDER), "Project/Waves/Waves.json");
    assert_eq!(load(settings), r#"{"Count":3}"#);
    ok(save(settings, c"{\"Count\": 4}", c""));
    project.write(path, "{\"Count\": 4, /* new */ \"Later\": 1, \"Old\": 2}");
    ok(save(settings, c"{\"Count\": 5}", c"{\"Count\": 4, \"Old\": 2}"));
    assert_eq!(project.read(path), "{\"Count\": 5, /* new */ \"Later\": 1}");
    refused(save(settings, c"{\"Count\": true}", c""), KEEL_ERROR_WRONG_TYPE, "should be a number");
    refused(save(settings, c"{", c""), KEEL_ERROR_BAD_DATA, "`value`:1:2");

    let (mut list, mut found) = (0, KeelDiagnostic::default());
    unsafe {
        ok(keel_diagnostics_create(&mut list));
        let status = keel_settings_reject(settings, c"/Later".as_ptr(), WHOLE, c"too few".as_ptr(), WHOLE, list);
        refused(status, KEEL_ERROR_BAD_DATA, "Waves.json:1:33: error: too few");
        project.write(path, "{\n\"Count\": }");
        refused(keel_settings_save(settings, c"{}".as_ptr(), WHOLE, null(), 0, list), KEEL_ERROR_BAD_DATA, path);
        ok(keel_diagnostics_get(list, 0, &mut found));
    }
    assert_eq!((found.line, found.column, project.read(path).as_str()), (2, 10, "{\n\"Count\": }"));
    let read = |buffer, room, needed| unsafe {
        keel_settings_load_bytes(settings, b"{\"A\":1}".as_ptr().cast(), 7, 0, buffer, room, needed)
    };
    assert_eq!(text_of(read), r#"{"Count":3,"A":1}"#);
}

#[test]
fn a_settings_file_is_found_after_a_move() {
    let project = Project::new();
    let (first, later) = (project.settings(KEEL_LOCATION_ASSET), project.settings(KEEL_LOCATION_ASSET));
    let text =
        |which| text_of(|buffer, room, needed| unsafe { keel_settings_get_text(later, which, buffer, room, needed) });
    let set = |settings, path: &CStr, id: &CStr| unsafe {
        keel_settings_set_asset(settings, path.as_ptr(), WHOLE, id.as_ptr(), WHOLE)
    };
    ok(save(first, c"{\"Count\": 9}", c""));
    ok(set(first, c"", c"0af3"));
    let root = project.folder.path();
    std::fs::rename(root.join("Assets/Settings/Waves.json"), root.join("Assets/Moved.json")).unwrap();

    assert_eq!(text(KEEL_SETTINGS_TEXT_ASSET_ID), "0af3");
    ok(set(later, c"Assets/Moved.json", c""));
    refused(set(later, c"../Moved.json", c"other"), KEEL_ERROR_INVALID_ARGUMENT, "inside");
    assert_eq!([text(KEEL_SETTINGS_TEXT_PATH), load(later)], ["Assets/Moved.json", r#"{"Count":9}"#]);
    refused(set(project.settings(KEEL_LOCATION_PROJECT_FOLDER), c"", c"id"), KEEL_ERROR_WRONG_STATE, "no asset");
    refused(unsafe { keel_settings_get_text(later, 9, null_mut(), 0, null_mut()) }, KEEL_ERROR_INVALID_ARGUMENT, "9");
}

#[test]
fn odd_settings_and_unwritable_files_are_refused() {
    let create = |name: &CStr, options: KeelSettingsOptions| unsafe {
        keel_settings_create(name.as_ptr(), WHOLE, &options, &mut 0)
    };
    let usual = KeelSettingsOptions::default();
    refused(create(c"a/b", usual), KEEL_ERROR_INVALID_ARGUMENT, "cannot name a file");
    refused(create(c"A", KeelSettingsOptions { location: 3, ..usual }), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_LOCATION");
    refused(create(c"A", KeelSettingsOptions { reserved: 1, ..usual }), KEEL_ERROR_UNSUPPORTED_STRUCT, "reserved");
    let list = KeelSettingsOptions { defaults: c"[]".as_ptr(), defaults_length: 2, ..usual };
    refused(create(c"A", list), KEEL_ERROR_WRONG_TYPE, "object");
    let project = Project::new();
    project.write("Project", "a file in place of the folder");
    refused(save(project.settings(KEEL_LOCATION_PROJECT_FOLDER), c"{}", c""), KEEL_ERROR_IO, "Project");
}

#[test]
fn a_pass_writes_publishes_and_then_rests() {
    let project = Project::new();
    let generators = project.generators();
    let metadata = |handle, buffer, room, needed| unsafe {
        keel_generators_get_metadata(handle, c"Waves".as_ptr(), WHOLE, buffer, room, needed)
    };
    refused(metadata(generators, null_mut(), 0, null_mut()), KEEL_ERROR_WRONG_STATE, "published nothing");
    unsafe {
        ok(keel_generators_begin(generators, c"Forge".as_ptr(), WHOLE, 0));
        assert_eq!(next(generators), 2);
        ok(keel_generators_write(generators, c"Out/w.txt".as_ptr(), WHOLE, b"made".as_ptr().cast(), 4));
        ok(keel_generators_publish(generators, c"[1, 2]".as_ptr(), WHOLE));
        ok(keel_generators_report(generators, KEEL_SEVERITY_WARNING, null(), 0, 0, 0, c"hm".as_ptr(), WHOLE));
    }
    assert_eq!([next(generators), next(generators)], [1, 0]);
    let changed =
        text_of(|buffer, room, needed| unsafe { keel_generators_list_changed(generators, buffer, room, needed) });
    assert_eq!([changed, project.read("Out/w.txt")], ["Delivered/Waves.json\nOut/w.txt\n", "made"]);
    ok(keel_generators_destroy(generators));

    let (later, mut stale) = (project.generators(), [9; 2]);
    assert_eq!(text_of(|buffer, room, needed| metadata(later, buffer, room, needed)), "[1,2]");
    ok(unsafe { keel_generators_is_stale(later, c"Forge".as_ptr(), WHOLE, &mut stale[0]) });
    project.write("b.txt", "new");
    ok(unsafe { keel_generators_is_stale(later, c"Forge".as_ptr(), WHOLE, &mut stale[1]) });
    assert_eq!(stale, [0, 1]);
}

#[test]
fn a_reported_error_stops_the_pass_and_calls_out_of_turn_are_refused() {
    let (project, elsewhere) = (Project::new(), Project::new());
    let generators = project.generators();
    let report = |severity| unsafe {
        keel_generators_report(generators, severity, c"a.txt".as_ptr(), WHOLE, 2, 5, c"no".as_ptr(), WHOLE)
    };
    let add =
        |name: &CStr, options| unsafe { keel_generators_add(generators, name.as_ptr(), WHOLE, options, null_mut()) };
    let foreign = KeelGeneratorOptions { settings: elsewhere.settings(0), ..Default::default() };
    refused(add(c"New", &raw const foreign), KEEL_ERROR_INVALID_ARGUMENT, "another root");
    refused(add(c"FORGE", null()), KEEL_ERROR_ALREADY_EXISTS, "FORGE");
    refused(report(KEEL_SEVERITY_ERROR), KEEL_ERROR_WRONG_STATE, "no generator is running");
    unsafe {
        refused(keel_generators_begin(generators, c"Forg".as_ptr(), WHOLE, 0), KEEL_ERROR_NOT_FOUND, "`Forge`?");
        ok(keel_generators_begin(generators, null(), 0, 1));
        refused(keel_generators_begin(generators, null(), 0, 1), KEEL_ERROR_BUSY, "running");
        ok(keel_generators_abort(generators));
        ok(keel_generators_begin(generators, null(), 0, 1));
        refused(keel_generators_next(generators, 0, null_mut()), KEEL_ERROR_NULL_POINTER, "generator");
        assert_eq!(next(generators), 2);
        refused(keel_generators_publish(generators, c"{".as_ptr(), WHOLE), KEEL_ERROR_BAD_DATA, "`metadata`");
        refused(report(7), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_SEVERITY");
        ok(report(KEEL_SEVERITY_ERROR));
        refused(
            keel_generators_next(generators, 0, &mut 0),
            KEEL_ERROR_BAD_DATA,
            "`Waves` failed: a.txt:2:5: error: no",
        );
        refused(keel_generators_next(generators, 0, &mut 0), KEEL_ERROR_WRONG_STATE, "no pass");
    }
    assert!(!project.folder.path().join("Delivered").exists());
}

#[test]
fn a_history_is_bounded_and_gives_its_snapshots_back() {
    let (options, mut undo) = (KeelUndoOptions { max_steps: 2, max_bytes: 9, ..Default::default() }, 0);
    ok(unsafe { keel_undo_create(&options, &mut undo) });
    let push = |json: &CStr| unsafe { keel_undo_push(undo, json.as_ptr(), WHOLE) };
    let snapshot = |buffer: *mut c_char, room, needed| unsafe { keel_undo_get_snapshot(undo, buffer, room, needed) };
    [c"1", c"2", c"[ 3]", c"4"].into_iter().for_each(|json| ok(push(json)));
    refused(push(c"[1"), KEEL_ERROR_BAD_DATA, "1:3");
    refused(push(c"1234567890"), KEEL_ERROR_LIMIT_EXCEEDED, "10 bytes");
    refused(keel_undo_step_forward(undo), KEEL_ERROR_WRONG_STATE, "nothing to redo");
    (0..2).for_each(|_| ok(keel_undo_step_back(undo)));
    refused(keel_undo_step_back(undo), KEEL_ERROR_WRONG_STATE, "nothing to undo");
    ok(keel_undo_step_forward(undo));
    assert_eq!(text_of(snapshot), "[ 3]");
    let mut info = KeelUndoInfo::default();
    ok(unsafe { keel_undo_get_info(undo, &mut info) });
    assert_eq!((info.snapshot_count, info.undo_count, info.redo_count, info.bytes), (3, 1, 1, 6));
    ok(keel_undo_clear(undo));
    refused(snapshot(null_mut(), 0, null_mut()), KEEL_ERROR_WRONG_STATE, "empty");
    ok(keel_undo_destroy(undo));
    refused(push(c"1"), KEEL_ERROR_STALE_HANDLE, "undo history");
}

#[test]
fn knowledge_gives_code_in_each_language() {
    let (mut pipeline, mut knowledge, data) = (0, 0, br#"{"Orc": {"$Unit": {"Cost": 5}}}"#);
    unsafe {
        ok(keel_pipeline_create(null(), &mut pipeline));
        ok(keel_pipeline_add_bytes(
            pipeline,
            c"s".as_ptr(),
            1,
            c"a.json".as_ptr(),
            WHOLE,
            data.as_ptr().cast(),
            data.len(),
        ));
        ok(keel_pipeline_build(pipeline, 0, &mut knowledge));
    }
    let code = |language, buffer, room, needed| unsafe {
        keel_knowledge_generate_code(knowledge, language, c"Realm".as_ptr(), WHOLE, buffer, room, needed)
    };
    for (language, words) in [
        (KEEL_LANGUAGE_C, "#include"),
        (KEEL_LANGUAGE_CSHARP, "namespace Realm"),
        (KEEL_LANGUAGE_JSON_SCHEMA, "$schema"),
    ] {
        assert!(text_of(|buffer, room, needed| code(language, buffer, room, needed)).contains(words));
    }
    refused(code(0, null_mut(), 0, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_LANGUAGE");
}
