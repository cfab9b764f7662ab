@tool
extends GraphNode
## A state, with a row and a port for each transition, and a last port that makes a new one.

signal transition_chosen(index: int)

const Outline := preload("outline.gd")
const Widgets := preload("../widgets.gd")

const LONGEST_SUMMARY := 30

var state: String
var rows: Array[Button]
var _highlight := StyleBoxFlat.new()
var _is_active := false


static func summarise(transition: Dictionary) -> String:
	var parts: PackedStringArray = []
	if transition["event"]:
		parts.append("on %s" % transition["event"])
	if transition["after"]:
		parts.append("after %d" % transition["after"])
	if transition["when"]:
		parts.append("when %s" % transition["when"].replace("\n", " "))
	for list: String in ["all", "any", "none"]:
		var tests: PackedStringArray = transition[list].map(
			func(it: Dictionary) -> String:
				return "%s %s %s" % [it["signal"], it["op"], Widgets.number(it["value"])]
		)
		if not tests.is_empty():
			parts.append(
				(
					("unless " if list == "none" else "")
					+ (", " if list == "all" else " or ").join(tests)
				)
			)
	return ", ".join(parts) if parts else "always"


## Each state has a colour, which the lines that lead to it share.
static func color_of(outline: Outline, target: String) -> Color:
	var index := outline.names.find(target)
	return (
		Color.from_ok_hsl(fmod(0.58 + index * 0.382, 1.0), 0.7, 0.7)
		if index >= 0
		else Widgets.color("error")
	)


func show_state(outline: Outline, shown: String) -> void:
	state = shown
	title = state if state else "Any state"
	custom_minimum_size.x = 140 * Widgets.scale
	var marks := Widgets.label(get_titlebar_hbox(), _marks(outline))
	marks.add_theme_color_override(&"font_color", Widgets.color("success"))
	for transition: Dictionary in outline.transitions[state]:
		var text := summarise(transition)
		var row := Widgets.button(self, text, &"", transition_chosen.emit.bind(rows.size()))
		if text.length() > LONGEST_SUMMARY:
			row.text = text.left(LONGEST_SUMMARY - 1) + "…"
		row.tooltip_text = "To %s: %s" % [transition["target"], text]
		row.alignment = HORIZONTAL_ALIGNMENT_RIGHT
		row.theme_type_variation = &"FlatButton"
		row.toggle_mode = true
		for look: StringName in [&"font_pressed_color", &"font_hover_pressed_color"]:
			row.add_theme_color_override(look, Widgets.color("accent"))
		row.focus_mode = FOCUS_NONE
		_add_port(rows.size(), color_of(outline, outline.declared(transition["target"])))
		rows.append(row)
	var last := Widgets.label(self, "connect")
	last.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	last.add_theme_color_override(&"font_color", Color(Widgets.faint(), 0.35))
	_add_port(rows.size(), Color.GRAY)
	set_slot_enabled_left(0, state != Outline.ANY)
	set_slot_color_left(0, color_of(outline, state))
	_highlight.draw_center = false
	_highlight.border_color = Widgets.color("success")
	_highlight.set_border_width_all(roundi(3 * Widgets.scale))
	_highlight.set_expand_margin_all(4 * Widgets.scale)
	_highlight.set_corner_radius_all(roundi(8 * Widgets.scale))


func set_active(active: bool) -> void:
	_is_active = active
	queue_redraw()


func is_active() -> bool:
	return _is_active


func _draw() -> void:
	if _is_active:
		draw_style_box(_highlight, Rect2(Vector2.ZERO, size))


func _add_port(slot: int, color: Color) -> void:
	set_slot_enabled_right(slot, true)
	set_slot_color_right(slot, color)


func _marks(outline: Outline) -> String:
	if state == Outline.ANY:
		return ""
	var parent := outline.parent_of(state)
	var marks := {
		"start": state == outline.default_state,
		"initial": parent != "" and outline.states[parent]["initial"] == state,
		"history": outline.states[state]["history"],
		"inherited": outline.states[state]["shared"],
	}
	return " ".join(marks.keys().filter(func(mark: String) -> bool: return marks[mark]))
