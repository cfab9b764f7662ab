//! The generator registry.

use keel_core::authoring::generators::{Descriptor, GeneratorRun, Generators, Work};
use keel_core::authoring::limits::GENERATORS;
use keel_core::authoring::{Delivery, Location, MemoryFiles, Settings};
use keel_core::base::{Diagnostic, Diagnostics, ErrorKind::*, Place, Result};

use crate::{assert_refused, json, project, text_of};

pub fn registry(descriptors: impl IntoIterator<Item = Descriptor>) -> Generators {
    let mut generators = Generators::new("Library/Keel", "Shipped").unwrap();
    descriptors.into_iter().for_each(|descriptor| _ = generators.add(descriptor).unwrap());
    generators
}

fn tool(name: &str, after: &[&str]) -> Descriptor {
    let after = after.iter().map(|&name| name.to_owned()).collect();
    Descriptor { name: name.into(), inputs: vec![format!("./{name}/")], after, ..Descriptor::default() }
}

fn with_settings(name: &str, delivery: Delivery, work: Work) -> Descriptor {
    let settings = Settings::new(name, Location::ProjectSettings, delivery, json(r#"{"Size": 1}"#)).unwrap();
    Descriptor { settings: Some(settings), work, ..tool(name, &[]) }
}

/// Runs a pass, and gives the names of the generators that had a step.
fn run(
    generators: &mut Generators,
    files: &mut MemoryFiles,
    mut work: impl FnMut(&str, &mut GeneratorRun, &mut MemoryFiles),
) -> Result<String> {
    generators.begin(None, false)?;
    let mut ran = Vec::new();
    while let Some(index) = generators.next_step(files, &mut Diagnostics::default())?.map(|step| step.index()) {
        ran.push(generators.descriptors()[index].name.clone());
        work(&ran[ran.len() - 1], generators.step()?, files);
    }
    Ok(ran.join(" "))
}

/// Writes into its own input folder, and publishes the length of its input.
fn measure(name: &str, step: &mut GeneratorRun, files: &mut MemoryFiles) {
    let length = files.0.get(&format!("{name}/in.txt")).map_or(0, Vec::len);
    step.write(&format!("{name}/out.txt"), b"made".into()).unwrap();
    step.publish(&(length as i64).into()).unwrap();
}

#[test]
fn generators_run_by_name_after_those_that_they_need() {
    let mut generators = registry([tool("d", &[]), tool("A", &["D", "c"]), tool("b", &[]), tool("c", &[])]);
    assert_eq!(generators.order(Some("a")).unwrap(), [3, 0, 1]);
    assert_eq!(run(&mut generators, &mut project(&[]), measure).unwrap(), "c d A b");
    let mut circle = registry([tool("A", &["B"]), tool("B", &["C"]), tool("C", &["B"])]);
    assert_refused(circle.begin(None, false), InvalidArgument, "B -> C -> B");
    let mut lacking = registry([tool("Forge", &["Tgas"]), tool("Tags", &[])]);
    assert_refused(lacking.begin(None, false), NotFound, "`Forge` cannot run: there is no generator `Tgas`; did you");
}

#[test]
fn only_what_is_stale_runs_even_in_a_new_process() {
    let mut files = project(&[("Tags/in.txt", "abc")]);
    let mut after = |version: &str, path: &str, text: Option<&str>| {
        match text {
            Some(text) => files.0.insert(path.into(), text.into()),
            None => files.0.remove(path),
        };
        let tags = Descriptor { version: version.into(), ..with_settings("Tags", Delivery::BuildOnly, Work::Host) };
        let mut generators = registry([tags, tool("Forge", &["Tags"])]);
        let was_stale = generators.is_stale(&files, "Forge").unwrap();
        let ran = run(&mut generators, &mut files, measure).unwrap();
        assert_eq!((was_stale, generators.is_stale(&files, "Forge").unwrap()), (!ran.is_empty(), false));
        assert_eq!(
            generators.metadata(&files, "tags").unwrap().unwrap().as_i64(),
            Some(files.0["Tags/in.txt"].len() as i64)
        );
        ran
    };
    assert_eq!(after("1", "Unrelated.txt", Some("x")), "Tags Forge");
    assert_eq!(after("1", "Tags/in.txt.meta", Some("guid")), "");
    assert_eq!(after("1", "Tags/in.txt", Some("xyz")), "Tags", "its outputs and metadata are as before");
    assert_eq!(after("1", "Tags/in.txt", Some("longer")), "Tags Forge");
    assert_eq!(after("1", "Tags/more/new.txt", Some("")), "Tags");
    assert_eq!(after("1", "Tags/more/new.txt", None), "Tags");
    assert_eq!(after("1", "ProjectSettings/Tags.json", Some(r#"{"Size": 1} // As before."#)), "");
    assert_eq!(after("1", "ProjectSettings/Tags.json", Some(r#"{"Size": 2}"#)), "Tags");
    assert_eq!(after("1", "Forge/out.txt", Some("edited")), "Forge");
    assert_eq!(after("1", "Forge/out.txt", None), "Forge");
    assert_eq!(after("1", "Library/Keel/Forge.stamp", Some("{")), "Forge");
    assert_eq!(after("2", "Unrelated.txt", None), "Tags");
}

#[test]
fn a_change_during_the_work_leaves_the_generator_stale() {
    let (mut generators, mut files) = (registry([tool("A", &[])]), project(&[]));
    run(&mut generators, &mut files, |_, _, files| _ = files.0.insert("A/in.txt".into(), Vec::new())).unwrap();
    assert!(generators.is_stale(&files, "A").unwrap());
}

#[test]
fn a_failure_stops_the_pass_and_writes_nothing() {
    let (mut generators, mut files) = (registry([tool("A", &[]), tool("B", &[])]), project(&[]));
    run(&mut generators, &mut files, measure).unwrap();
    generators.begin(None, true).unwrap();
    let mut found = Diagnostics::default();
    let step = generators.next_step(&mut files, &mut found).unwrap().unwrap();
    step.write("A/out.txt", b"half".into()).unwrap();
    step.report(Diagnostic::error("generator", Place { line: 4, ..Place::file("A/in.txt") }, "no such tag"));
    let words = "the generator `A` failed: A/in.txt:4: error: no such tag";
    assert_refused(generators.next_step(&mut files, &mut found), BadData, words);
    assert_refused(generators.next_step(&mut files, &mut found), WrongState, "no pass");
    assert_eq!((text_of(&files, "A/out.txt"), found.error_count()), ("made", 1));
    assert_eq!(run(&mut generators, &mut files, measure).unwrap(), "A");
    assert!(generators.changed_files().is_empty(), "equal files are left alone");
}

#[test]
fn files_that_are_no_longer_made_are_removed_unless_someone_edited_them() {
    let (mut generators, mut files) = (registry([tool("A", &[])]), project(&[]));
    let write_two = |_: &str, step: &mut GeneratorRun, _: &mut MemoryFiles| {
        ["one", "two"].into_iter().for_each(|path| step.write(path, Vec::new()).unwrap());
    };
    run(&mut generators, &mut files, write_two).unwrap();
    files.0.insert("two".into(), b"mine now".into());
    run(&mut generators, &mut files, measure).unwrap();
    assert_eq!(generators.changed_files(), ["one", "A/out.txt"]);
    assert_eq!(generators.outputs(&files, "A").unwrap(), ["A/out.txt"]);
    assert!(!files.0.contains_key("one") && files.0.contains_key("two"));
}

#[test]
fn only_settings_that_the_game_reads_are_delivered() {
    let mut files = project(&[("ProjectSettings/Audio.json", "{\"Extra\": 2, /* note */}")]);
    let pass = |delivery, files: &mut MemoryFiles| {
        run(&mut registry([with_settings("Audio", delivery, Work::SettingsOnly)]), files, measure)
    };
    assert_eq!(pass(Delivery::Runtime, &mut files).unwrap(), "");
    assert_eq!(text_of(&files, "Shipped/Audio.json"), "{\n  \"Size\": 1,\n  \"Extra\": 2\n}\n");
    pass(Delivery::BuildOnly, &mut files).unwrap();
    assert!(!files.0.contains_key("Shipped/Audio.json"));
    files.0.insert("ProjectSettings/Audio.json".into(), b"{\"Size\": true}".into());
    assert_refused(pass(Delivery::Runtime, &mut files), BadData, "`Audio` failed: ProjectSettings/Audio.json:1:10");
}

#[test]
fn an_output_is_one_generators_own_and_inside_the_project() {
    for (path, words) in [("same", "by the generator `A`"), ("ProjectSettings/b.json", "the settings of `B`")] {
        let mut generators = registry([tool("A", &[]), with_settings("B", Delivery::BuildOnly, Work::Host)]);
        let outcome = run(&mut generators, &mut project(&[]), |_, step, _| {
            for outside in ["../x", "/x", "a/../../x", "C:\\x", ""] {
                assert_refused(step.write(outside, Vec::new()), InvalidArgument, "inside");
            }
            step.write(path, Vec::new()).unwrap();
            assert_refused(step.write(&path.to_uppercase(), Vec::new()), AlreadyExists, "already");
        });
        assert_refused(outcome, AlreadyExists, words);
    }
}

#[test]
fn calls_out_of_turn_are_refused() {
    let (mut generators, mut files) = (registry([tool("A", &[])]), project(&[]));
    assert_refused(generators.add(tool("a", &[])), AlreadyExists, "`a`");
    assert_refused(
        generators.add(Descriptor { inputs: vec![String::new()], ..tool("B", &[]) }),
        InvalidArgument,
        "empty",
    );
    assert_refused(generators.step(), WrongState, "no generator");
    assert_eq!(generators.metadata(&files, "A").unwrap(), None);
    generators.begin(None, false).unwrap();
    generators.next_step(&mut files, &mut Diagnostics::default()).unwrap();
    assert_refused(generators.begin(None, false), Busy, "running");
    assert_refused(generators.add(tool("B", &[])), Busy, "running");
    generators.abort();
    assert_eq!(run(&mut generators, &mut files, measure).unwrap(), "A");
}

#[test]
fn the_longest_chain_is_ordered_and_one_more_is_refused() {
    let link = |index: usize| tool(&index.to_string(), &[&(index + 1).to_string()]);
    let mut generators = registry((1..GENERATORS).map(link).chain([tool(&GENERATORS.to_string(), &[])]));
    assert!(generators.order(None).unwrap().into_iter().eq((0..GENERATORS).rev()));
    assert_refused(generators.add(link(0)), LimitExceeded, "1000");
}

#[test]
fn a_file_that_a_generator_reads_is_never_written_over() {
    for source in ["A/in.txt", "b/IN.txt"] {
        let (mut generators, mut files) = (registry([tool("A", &[]), tool("b", &[])]), project(&[(source, "mine")]));
        let overwrite =
            |_: &str, step: &mut GeneratorRun, _: &mut MemoryFiles| step.write(source, b"lost".into()).unwrap();
        assert_refused(run(&mut generators, &mut files, overwrite), AlreadyExists, "is a source of");
        assert_eq!(text_of(&files, source), "mine");
    }
}
