@tool
extends RefCounted
## A machine as its file has it now, with every reference spelt as the state is declared.

## The source of the transitions that start from any state.
const ANY := ""

var names: PackedStringArray
var default_state: String
## By name: what `_KeelMachineFile.get_states` gives.
var states: Dictionary
## By source: what `_KeelMachineFile.get_transitions` gives.
var transitions: Dictionary
var _spellings: Dictionary


func _init(file: _KeelMachineFile = null) -> void:
	if file == null:
		return
	for state in file.get_states():
		var state_name: String = state["name"]
		names.append(state_name)
		states[state_name] = state
		_spellings[state_name.to_lower()] = state_name
	default_state = declared(file.get_default_state())
	for state: Dictionary in states.values():
		state["parent"] = declared(state["parent"])
		state["initial"] = declared(state["initial"])
	for source in PackedStringArray([ANY]) + names:
		transitions[source] = file.get_transitions(source)
	for state in names:
		# A file may nest states in a circle. That is reported, and drawn flat.
		if is_inside(states[state]["parent"], state):
			states[state]["parent"] = ""


## A state's own spelling, or nothing if there is no such state.
func declared(state: String) -> String:
	return _spellings.get(state.to_lower(), "")


func parent_of(state: String) -> String:
	return states[state]["parent"] if state in states else ""


func children_of(parent: String) -> PackedStringArray:
	return Array(names).filter(func(state: String) -> bool: return parent_of(state) == parent)


## Whether a state is `outer`, or anywhere within it.
func is_inside(state: String, outer: String) -> bool:
	for _level in names.size():
		if state.is_empty() or state == outer:
			break
		state = parent_of(state)
	return not state.is_empty() and state == outer


func targets_of(source: String) -> PackedStringArray:
	return transitions[source].map(func(one: Dictionary) -> String: return declared(one["target"]))


func unused_name() -> String:
	var number := 1
	while declared("State%d" % number):
		number += 1
	return "State%d" % number
