@tool
extends EditorInspectorPlugin
## Gives the being picker to text properties whose hint string is `being` or `being:Concept`,
## and to a [KeelStateMachine].

const BeingPicker := preload("being_picker.gd")
const DataWatcher := preload("data_watcher.gd")

var watcher: DataWatcher


func _can_handle(_object: Object) -> bool:
	return true


func _parse_property(
	object: Object,
	type: Variant.Type,
	property: String,
	hint: PropertyHint,
	hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	var is_machine := object is KeelStateMachine and property == "being"
	var is_marked := hint == PROPERTY_HINT_NONE and hint_text.get_slice(":", 0) == "being"
	if type not in [TYPE_STRING, TYPE_STRING_NAME] or not (is_machine or is_marked):
		return false
	var picker := BeingPicker.new()
	picker.watcher = watcher
	if is_machine:
		picker.aspect = "StateGroup"
	else:
		picker.concept = hint_text.trim_prefix("being").trim_prefix(":").strip_edges()
	add_property_editor(property, picker)
	return true
