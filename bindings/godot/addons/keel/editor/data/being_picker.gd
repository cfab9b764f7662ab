@tool
extends EditorProperty
## Chooses a being's name from the project's data, and marks a name that is not there.

const BeingList := preload("being_list.gd")
const DataWatcher := preload("data_watcher.gd")
const Widgets := preload("../widgets.gd")

var watcher: DataWatcher
var concept: String
var aspect: String
var field: LineEdit
var button: Button
var beings := BeingList.new()
var popup := PopupPanel.new()


func _init() -> void:
	var bar := Widgets.row(self)
	bar.add_theme_constant_override(&"separation", 0)
	field = Widgets.field(bar, "none", _assign)
	button = Widgets.tool(bar, "Choose a being", &"Search", _open)
	add_focusable(field)
	popup.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	popup.add_child(beings)
	add_child(popup)
	beings.selected.connect(_assign)


func _update_property() -> void:
	var value: Variant = get_edited_object().get(get_edited_property())
	var being := "" if value == null else str(value)
	Widgets.show_text(field, being)
	field.tooltip_text = _fault(being) if being else ""
	field.right_icon = Widgets.icon(&"StatusWarning") if field.tooltip_text else null


func _set_read_only(is_read_only: bool) -> void:
	field.editable = not is_read_only
	button.disabled = is_read_only


## A state machine node may name sources of its own.
func _knowledge() -> KeelKnowledge:
	var node := get_edited_object() as KeelStateMachine
	if node != null and not node.sources.is_empty():
		return Widgets.quietly(func() -> KeelKnowledge: return KeelKnowledge.load(node.sources))
	watcher.poll()
	return watcher.data.knowledge


func _fault(being: String) -> String:
	var knowledge := _knowledge()
	if knowledge == null:
		return "The data has errors, so this name cannot be checked."
	if knowledge.find_being(being) == 0:
		return "The data has no being `%s`." % being
	if (
		concept
		and (knowledge.find_concept(concept) == 0 or not knowledge.is_member(being, concept))
	):
		return "`%s` is no %s." % [being, concept]
	return (
		"`%s` has no %s." % [being, aspect]
		if aspect and not knowledge.has_value(being, aspect)
		else ""
	)


func _open() -> void:
	beings.chosen = field.text
	beings.search.clear()
	beings.show_beings(_knowledge(), concept, aspect)
	var extent := Vector2(260, 280) * Widgets.scale
	popup.popup(Rect2i(button.get_screen_position() + button.size - Vector2(extent.x, 0), extent))
	beings.search.grab_focus()


func _assign(being: String) -> void:
	popup.hide()
	var is_name := get_edited_object().get(get_edited_property()) is StringName
	emit_changed(get_edited_property(), StringName(being) as Variant if is_name else being)
	_update_property()
