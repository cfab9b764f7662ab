@tool
extends ConfirmationDialog
## Asks for a new machine's being, concept and file.

const Widgets := preload("../widgets.gd")

var being := LineEdit.new()
var concept := LineEdit.new()
var path := LineEdit.new()


func _init() -> void:
	title = "New state machine"
	ok_button_text = "Create"
	var grid := GridContainer.new()
	grid.columns = 2
	add_child(grid)
	var fields := {"Being": being, "Concept": concept, "File": path}
	for caption: String in fields:
		Widgets.label(grid, caption)
		Widgets.fill(grid, fields[caption])
		register_text_enter(fields[caption])
	concept.text = "Brain"


func ask(usual_path: String) -> void:
	being.text = ""
	path.text = usual_path
	popup_centered(Vector2(420, 0) * Widgets.scale)
	being.grab_focus()
