//! Sources, host loaders, baking, reloading and provenance.

use std::ffi::CString;
use std::path::Path;
use std::ptr::{null, null_mut};

use keel::diagnostics::*;
use keel::knowledge::*;
use keel::*;

use crate::support::{ok, refused, text_of};
use crate::{NUL, add, build, field, got, json, listed};

fn c_path(path: &Path) -> CString {
    CString::new(path.to_str().unwrap()).unwrap()
}

fn bake(knowledge: KeelKnowledge) -> Vec<u8> {
    let mut size = 0;
    refused(unsafe { keel_knowledge_bake(knowledge, null_mut(), 0, &mut size) }, KEEL_ERROR_BUFFER_TOO_SMALL, "room");
    let mut bytes = vec![0u8; size];
    ok(unsafe { keel_knowledge_bake(knowledge, bytes.as_mut_ptr().cast(), size, null_mut()) });
    bytes
}

#[test]
fn folders_files_bytes_and_a_schema_go_into_one_build() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir_all(folder.path().join("game/deep")).unwrap();
    write("game/keel.json", r#"{"version": "2.1"}"#);
    write("game/deep/a.csv", "id,$concepts,N\nX,U,2");
    write("patch.json", r#"{"X": {"N": {"$mul": 1.25}}}"#);
    write("notes.txt", "");
    for (name, change) in [("b", r#"{"$add": 1}"#), ("a", r#"{"$mul": 2}"#)] {
        std::fs::create_dir_all(folder.path().join("mods").join(name)).unwrap();
        write(&format!("mods/{name}/x.json"), &format!(r#"{{"X": {{"N": {change}}}}}"#));
    }
    unsafe {
        let pipeline = got(|out| keel_pipeline_create(null(), out));
        let add_path = |name| keel_pipeline_add_path(pipeline, c_path(&folder.path().join(name)).as_ptr(), NUL);
        ok(keel_pipeline_declare_schema(pipeline, cr#"{"$aspects": {"N": "int"}}"#.as_ptr(), NUL));
        ok(add_path("game"));
        ok(add_path("patch.json"));
        refused(add_path("absent"), KEEL_ERROR_IO, "absent");
        refused(add_path("notes.txt"), KEEL_ERROR_BAD_DATA, "not a .json");
        ok(add(pipeline, c"packed", c"a.json", br#"{"X": {"N": {"$add": 10}}}"#));
        let add_mods = |name| keel_pipeline_add_mods(pipeline, c_path(&folder.path().join(name)).as_ptr(), NUL);
        ok(add_mods("mods"));
        ok(add_mods("absent"));
        refused(add_mods("notes.txt"), KEEL_ERROR_IO, "notes.txt");
        let knowledge = got(|out| keel_pipeline_build(pipeline, 0, out));
        assert_eq!(json(knowledge, c"X"), r#"{"N":27}"#);
        let name = |which, id| text_of(|b, c, n| keel_knowledge_get_name(knowledge, which, id, b, c, n));
        assert_eq!([1, 2, 3].map(|id| name(KEEL_KNOWLEDGE_NAME_SOURCE, id)), ["game", "patch", "packed"]);
        assert_eq!(name(KEEL_KNOWLEDGE_NAME_SOURCE_VERSION, 1), "2.1");
        refused(keel_pipeline_build(knowledge, 0, &mut 0), KEEL_ERROR_WRONG_HANDLE_KIND, "pipeline");
        refused(keel_pipeline_build(pipeline, 0, null_mut()), KEEL_ERROR_NULL_POINTER, "knowledge");
        ok(keel_knowledge_destroy(knowledge));
        refused(keel_knowledge_get_hash(knowledge, &mut 0), KEEL_ERROR_STALE_HANDLE, "destroyed");
    }
}

#[test]
fn an_encoding_is_declared_in_the_options() {
    unsafe {
        let options = |name: &std::ffi::CStr| KeelPipelineOptions {
            encoding: name.as_ptr(),
            encoding_length: NUL,
            ..Default::default()
        };
        refused(keel_pipeline_create(&options(c"ansi"), &mut 0), KEEL_ERROR_INVALID_ARGUMENT, "`ansi` is no encoding");
        let pipeline = got(|out| keel_pipeline_create(&options(c"windows-1251"), out));
        ok(add(pipeline, c"s", c"a.csv", b"id,$concepts\n\xCC\xE5\xF7,Item"));
        let knowledge = got(|out| keel_pipeline_build(pipeline, 0, out));
        assert_eq!(got(|out| keel_knowledge_find_being(knowledge, c"Меч".as_ptr(), NUL, out)), 1);
    }
}

#[test]
fn a_bad_reload_keeps_the_old_knowledge_and_a_good_one_says_what_changed() {
    unsafe {
        let options = KeelPipelineOptions { strict: 1, ..Default::default() };
        let (pipeline, faults) =
            (got(|out| keel_pipeline_create(&options, out)), got(|out| keel_diagnostics_create(out)));
        ok(add(pipeline, c"s", c"a.json", br#"{"Club": {"$U": {}}, "Orc": {"$U": {"N": 1}}}"#));
        let old = got(|out| keel_pipeline_build(pipeline, faults, out));
        let mut current = old;

        ok(add(
            pipeline,
            c"s",
            c"a.json",
            b"{\"Club\": {\"$U\": {}},\n\"Orc\": {\"$U\": {\"N\": {\"$ref\": \"Clob\"}}}}",
        ));
        refused(keel_pipeline_build(pipeline, faults, &mut current), KEEL_ERROR_BAD_DATA, "a.json:2:30");
        assert_eq!(
            text_of(|b, c, n| keel_diagnostics_get_text(faults, 0, KEEL_DIAGNOSTIC_TEXT_SUGGESTION, b, c, n)),
            "Club"
        );
        assert_eq!((current, json(current, c"Orc.N").as_str()), (old, "1"));

        ok(add(pipeline, c"s", c"a.json", br#"{"Orc": {"$U": {"N": 2}}, "Elf": {"$U": {}}}"#));
        ok(keel_pipeline_build(pipeline, faults, &mut current));
        let changes =
            listed(|b, c, n| keel_knowledge_list_changes(current, old, b, c, size_of::<KeelBeingChange>(), n));
        let changes: Vec<_> = changes.iter().map(|it| (it.kind, it.old_being, it.new_being)).collect();
        assert_eq!(changes, [(KEEL_BEING_CHANGED, 2, 1), (KEEL_BEING_ADDED, 0, 2), (KEEL_BEING_REMOVED, 1, 0)]);
    }
}

#[test]
fn the_host_pulls_foreign_files_and_answers_each() {
    unsafe {
        let pipeline = got(|out| keel_pipeline_create(null(), out));
        refused(keel_pipeline_accept_extension(pipeline, c"a.b".as_ptr(), NUL), KEEL_ERROR_INVALID_ARGUMENT, "`a.b`");
        ok(keel_pipeline_accept_extension(pipeline, c"bin".as_ptr(), NUL));
        ok(add(pipeline, c"s", c"units/Orc.bin", &[0, 7]));
        assert_eq!(got(|out| keel_pipeline_get_foreign_count(pipeline, out)), 1);
        let part = |which, b: *mut u8, c, n| keel_pipeline_get_foreign_text(pipeline, 0, which, b.cast(), c, n);
        assert_eq!(text_of(|b, c, n| part(KEEL_FOREIGN_TEXT_NAME, b.cast(), c, n)), "units/Orc.bin");
        assert_eq!(text_of(|b, c, n| part(KEEL_FOREIGN_TEXT_STEM, b.cast(), c, n)), "Orc");
        assert_eq!(listed(|b: *mut u8, c, n| keel_pipeline_get_foreign_bytes(pipeline, 0, b.cast(), c, n)), [0, 7]);
        refused(part(9, null_mut(), 0, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_FOREIGN_");
        ok(keel_pipeline_reject_foreign(pipeline, 0, 2, 0, c"odd length".as_ptr(), NUL));
        refused(keel_pipeline_build(pipeline, 0, &mut 0), KEEL_ERROR_BAD_DATA, "Orc.bin:2: error: odd length");
        let supply = |index| keel_pipeline_supply_foreign(pipeline, index, cr#"[{"$U": {"N": 7}}]"#.as_ptr(), NUL);
        refused(supply(1), KEEL_ERROR_NOT_FOUND, "foreign file 1");
        ok(supply(0));
        assert_eq!(json(got(|out| keel_pipeline_build(pipeline, 0, out)), c"Orc.N"), "7");
    }
}

#[test]
fn a_baked_file_opens_takes_mods_and_is_refused_when_damaged() {
    let built = build(&[r#"{"P": {"$U": {"N": 1}}, "X": {"inherits": "P"}}"#]);
    let mut bytes = bake(built);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    unsafe {
        let open = |bytes: &[u8], out| keel_knowledge_open_bytes(bytes.as_ptr().cast(), bytes.len(), out);
        let from_file = got(|out| keel_knowledge_open_path(c_path(file.path()).as_ptr(), NUL, out));
        let hash = |knowledge| got(|out| keel_knowledge_get_hash(knowledge, out));
        assert_eq!([hash(got(|out| open(&bytes, out))), hash(from_file)], [hash(built); 2]);
        let pipeline = got(|out| keel_pipeline_create(null(), out));
        ok(add(pipeline, c"", c"base.keel", &bytes));
        ok(add(pipeline, c"mod", c"a.json", br#"{"P": {"N": 2}}"#));
        assert_eq!(json(got(|out| keel_pipeline_build(pipeline, 0, out)), c"X.N"), "2");

        bytes[40] ^= 1;
        refused(open(&bytes, &mut 0), KEEL_ERROR_CORRUPT, "checksum");
        refused(add(pipeline, c"", c"base.keel", &bytes), KEEL_ERROR_CORRUPT, "base.keel");
        bytes[8] += 1;
        refused(open(&bytes, &mut 0), KEEL_ERROR_UNSUPPORTED_VERSION, "format version 3");
        refused(keel_knowledge_open_path(c"absent.keel".as_ptr(), NUL, &mut 0), KEEL_ERROR_IO, "absent.keel");
    }
}

#[test]
fn origins_and_conflicts_name_source_file_and_line() {
    let sources = [
        r#"{"P": {"$U": {"N": 1}}, "X": {"inherits": "P"}}"#,
        "\n{\"X\": {\"N\": {\"$add\": 4}}}",
        r#"{"X": {"N": 9}}"#,
    ];
    let knowledge = build(&sources);
    let number = field(knowledge, c"N");
    unsafe {
        let origins =
            listed(|b, c, n| keel_knowledge_list_origins(knowledge, 2, number, b, c, size_of::<KeelOrigin>(), n));
        let origins: Vec<_> = origins.iter().map(|it| (it.action, it.line, it.column)).collect();
        assert_eq!(origins, [(KEEL_ORIGIN_SET, 1, 20), (KEEL_ORIGIN_ADD, 2, 22), (KEEL_ORIGIN_SET, 1, 13)]);
        let parts = [KEEL_ORIGIN_TEXT_FILE, KEEL_ORIGIN_TEXT_SOURCE, KEEL_ORIGIN_TEXT_BEING, KEEL_ORIGIN_TEXT_SUBJECT];
        let origin =
            |index, which, b, c, n| keel_knowledge_get_origin_text(knowledge, 2, number, index, which, b, c, n);
        assert_eq!(parts.map(|which| text_of(|b, c, n| origin(0, which, b, c, n))), ["a.json", "base", "P", "1"]);
        refused(origin(3, 0, null_mut(), 0, null_mut()), KEEL_ERROR_NOT_FOUND, "index 3");
        refused(origin(0, 4, null_mut(), 0, null_mut()), KEEL_ERROR_INVALID_ARGUMENT, "KEEL_ORIGIN_TEXT_");

        assert_eq!(got(|out| keel_knowledge_get_info(knowledge, out)).conflict_count, 1);
        let conflict = got(|out| keel_knowledge_get_conflict(knowledge, 0, out));
        assert_eq!((conflict.loser_line, conflict.winner_line, conflict.winner_column), (2, 1, 13));
        let side = |winner| {
            parts.map(|which| text_of(|b, c, n| keel_knowledge_get_conflict_text(knowledge, 0, winner, which, b, c, n)))
        };
        assert_eq!([side(0), side(1)], [["a.json", "one", "X", "N"], ["a.json", "two", "X", "N"]]);
        refused(keel_knowledge_get_conflict(knowledge, 1, &mut Default::default()), KEEL_ERROR_NOT_FOUND, "index 1");
    }
}
