//! The edits of a graph editor, by example.

use std::sync::Arc;

use keel_core::authoring::document::Document;
use keel_core::authoring::json::Keys;
use keel_core::authoring::machine::{Condition, MachineEditor, OPERATORS, Transition, machines_in};
use keel_core::base::{Diagnostics, ErrorKind::*, NamedBytes, Result};
use keel_core::fsm::{Machine, Population};
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::table::Part;

use crate::{assert_refused, open};

const GUARD: &str = r#"// A guard.
{
  "Guard": {
    "$Brain": {
      "stategroup": {
        "defaultState": "idle", // At dawn.
        "states": {
          "Idle": {
            "transitions": [
              // Loud enough to wake him.
              { "TargetState": "ALERT", "priority": 1.50, "$description": "Idle" }
            ]
          },
          "Alert": { "initial": "Search" },
          "Search": { "parent": "Alert", "transitions": [{ "targetState": "Idle", "after": 3 }] }
        }
      }
    }
  },
  "Sign": { "$Prop": { "Text": "Alert" } }
}
"#;

fn edited(text: &str, edit: impl FnOnce(&mut MachineEditor<'_>) -> Result<()>) -> String {
    let mut document = open(text);
    edit(&mut MachineEditor::open(&mut document, "GUARD").unwrap()).unwrap();
    document.text()
}

fn build(files: &[(&str, &str)]) -> Knowledge {
    let mut pipeline = Pipeline::new();
    files.iter().for_each(|&(name, text)| _ = pipeline.add_source(name, vec![NamedBytes::new(name, text)]));
    pipeline.build(&mut Diagnostics::default()).unwrap()
}

pub fn bake(files: &[(&str, &str)]) -> Machine {
    Machine::bake_named(&build(files), "Guard", &mut Diagnostics::default()).unwrap()
}

fn when(target: &str, operator: &str, noise: f32) -> Transition {
    Transition { all: vec![Condition::new("Noise", operator, noise)], ..Transition::to(target) }
}

#[test]
fn a_rename_reaches_every_reference_and_nothing_else() {
    let expected = GUARD.replace("ALERT", "Wary").replacen("\"Alert\"", "\"Wary\"", 2);
    assert_eq!(edited(GUARD, |it| it.rename_state("alert", "Wary")), expected);
    let expected =
        GUARD.replace("\"idle\"", "\"IDLE\"").replace("\"Idle\":", "\"IDLE\":").replace("\"Idle\",", "\"IDLE\",");
    assert_eq!(edited(GUARD, |it| it.rename_state("Idle", "IDLE")), expected);
}

#[test]
fn editing_a_transition_keeps_its_notes_and_spelling() {
    let text = edited(GUARD, |it| {
        let old = it.transitions(Some("Idle"))?.remove(0);
        assert_eq!(old, Transition { priority: 1.5, ..Transition::to("ALERT") });
        it.set_transition(Some("Idle"), 0, &Transition { after: 2, target: "alert".into(), ..old })?;
        it.set_transition(Some("Search"), 0, &Transition::to("search"))
    });
    let expected =
        GUARD.replace("\"Idle\" }", "\"Idle\", \"after\": 2 }").replace("\"Idle\", \"after\": 3", "\"Search\"");
    assert_eq!(text, expected);
}

#[test]
fn a_new_machine_is_laid_out_for_reading_and_behaves_as_drawn() {
    let mut document = open("");
    let mut editor = MachineEditor::create(&mut document, "Guard", "Brain", "Idle").unwrap();
    editor.add_state("Alert", None).unwrap();
    editor.add_state("Search", Some("alert")).unwrap();
    editor.set_initial("Alert", Some("Search")).unwrap();
    editor.add_transition(Some("Idle"), &when("Alert", ">", 0.1)).unwrap();
    editor.add_transition(Some("Alert"), &when("Idle", "==", 0.0)).unwrap();
    let text = document.text();
    assert_eq!(text, include_str!("guard.json"));

    let mut guards = Population::new([Arc::new(bake(&[("data.json", &text)]))]).unwrap();
    guards.spawn(1).unwrap();
    let noise = guards.find_signal("Noise").unwrap();
    let states = [0.05f32, 0.2, 0.05, 0.0].map(|level| {
        guards.table_mut(0).write(noise, None, (&[level][..]).into()).unwrap();
        guards.step(1).unwrap();
        guards.machine(0).unwrap().state_name(guards.states(0).unwrap()[0]).unwrap().to_owned()
    });
    assert_eq!(states, ["Idle", "Search", "Search", "Idle"]);
}

#[test]
fn a_machine_is_found_wherever_a_being_may_hold_it() {
    let group = r#""StateGroup": {"defaultState": "A", "states": {"A": {}}}"#;
    for text in [
        format!(r#"{{"Guard": {{"$Brain": {{}}, {group}}}}}"#),
        format!(
            r#"{{"Guard": null, "guard": {{"$Actor": {{}}, "$Brain": {{{group}}}, "$description": {{{group}}}}}}}"#
        ),
        format!(r#"[{{"$key": 7, "$X": {{}}}}, {{"key": "Guard", "$Brain": {{{group}}}}}, {{"$key": "Guard"}}]"#),
    ] {
        assert_eq!(machines_in(&open(&text)).concat().to_lowercase(), "guard");
        let text = edited(&text, |it| it.add_state("B", None));
        assert!(bake(&[("data.json", &text)]).states().eq(["A", "B"]), "{text}");
    }
    for text in [r#"[{"$key": "Other", "$X": {}}]"#, r#"{"Guard": {"$Brain": {"Speed": 1}}}"#, "{}"] {
        let mut document = open(text);
        MachineEditor::create(&mut document, "Guard", "Brain", "A").unwrap();
        assert!(bake(&[("data.json", &document.text())]).states().eq(["A"]));
    }
}

#[test]
fn a_patch_adds_to_the_machine_that_it_patches() {
    let heir = GUARD.replace("\"Guard\"", "\"Base\"");
    for (base, patch) in [
        (GUARD, r#"{"Guard": {"StateGroup": {}}}"#),
        (&heir, r#"{"Guard": {"$inherits": "Base", "StateGroup": {"states": {"Idle": {"history": true}}}}}"#),
    ] {
        let mut document = open(patch);
        let knowledge = build(&[("base.json", base), ("data.json", patch)]);
        let mut editor = MachineEditor::open(&mut document, "Guard").unwrap().beside(&knowledge);
        assert_eq!(editor.default_state().unwrap(), "idle");
        editor.add_state("Flee", Some("Alert")).unwrap();
        editor.add_transition(Some("Idle"), &Transition::to("Flee")).unwrap();
        editor.add_transition(Some("Idle"), &Transition::to("Search")).unwrap();
        editor.add_transition(Some("Alert"), &Transition::to("Flee")).unwrap();
        editor.rename_state("Flee", "Run").unwrap();
        editor.set_parent("Search", None).unwrap();
        assert_refused(editor.rename_state("Idle", "Calm"), WrongState, "change it there");
        assert_refused(editor.remove_state("Alert"), WrongState, "change it there");

        let text = document.text();
        let files = [("base.json", base), ("data.json", &text)];
        let machine = bake(&files);
        let targets = machine.transitions().iter().map(|it| machine.state_name(it.target).unwrap());
        assert_eq!(targets.collect::<Vec<_>>(), ["Alert", "Run", "Search", "Run", "Idle"]);
        assert_eq!(machine.state_info(machine.find_state("Search").unwrap()).unwrap().parent, 0);
        let editor = MachineEditor::open(&mut document, "Guard").unwrap().beside(&build(&files));
        assert_eq!(editor.states().iter().map(|state| state.is_shared).collect::<Vec<_>>(), [true, true, true, false]);
    }
}

#[test]
fn every_operator_that_the_editor_offers_bakes() {
    let add = |it: &mut MachineEditor<'_>, operator| it.add_transition(None, &when("Idle", operator, 1.0)).map(drop);
    let text = edited(GUARD, |it| OPERATORS.into_iter().try_for_each(|operator| add(it, operator)));
    assert_eq!(bake(&[("data.json", &text)]).transitions().len(), OPERATORS.len() + 2);
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let text = edited(GUARD, |it| {
        assert_refused(it.add_state("IDLE", None), AlreadyExists, "`Idle`");
        assert_refused(it.add_state("New", Some("Alrt")), NotFound, "did you mean `Alert`?");
        assert_refused(it.add_state("$add", None), InvalidArgument, "directive");
        assert_refused(it.rename_state("Idle", "a\nb"), InvalidArgument, "cannot be a name");
        assert_refused(it.rename_state("Idle", &"n".repeat(2000)), LimitExceeded, "bytes");
        assert_refused(it.set_parent("Alert", Some("Search")), InvalidArgument, "inside itself");
        assert_refused(it.set_initial("Alert", Some("Idle")), InvalidArgument, "no child");
        assert_refused(it.add_transition(None, &when("Idle", "=>", 1.0)), InvalidArgument, "no operator");
        assert_refused(it.add_transition(None, &when("Idle", "<", f32::NAN)), InvalidArgument, "NaN");
        assert_refused(
            it.add_transition(None, &Transition { after: u32::MAX, ..Transition::to("Idle") }),
            LimitExceeded,
            "after",
        );
        assert_refused(it.remove_transition(Some("Idle"), 1), NotFound, "index 1");
        assert_refused(it.move_transition((Some("Idle"), 0), (None, 1)), InvalidArgument, "from 0 to 0");
        Ok(())
    });
    assert_eq!(text, GUARD);

    let mut document = open(GUARD.replace("1.50", "\"high\""));
    assert_refused(MachineEditor::open(&mut document, "Gaurd"), NotFound, "did you mean `Guard`?");
    assert_refused(MachineEditor::create(&mut document, "Guard", "Brain", "A"), AlreadyExists, "Guard");
    assert_refused(MachineEditor::create(&mut document, "New", "inherits", "A"), InvalidArgument, "directive");
    let mut editor = MachineEditor::open(&mut document, "Guard").unwrap();
    assert_refused(editor.transitions(Some("Idle")), BadData, "data.json:11:15: `priority` should be a number");
    editor.remove_state("Alert").and_then(|()| editor.remove_state("Idle")).unwrap();
    assert_refused(editor.remove_state("Search"), WrongState, "only state");
    let mut settings = Document::open("a", GUARD.as_bytes(), Keys::Exact, &mut Diagnostics::default()).unwrap();
    assert_refused(MachineEditor::open(&mut settings, "Guard"), InvalidArgument, "data file");
}
