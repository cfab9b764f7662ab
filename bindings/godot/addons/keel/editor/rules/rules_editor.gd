@tool
extends HSplitContainer
## Edits the project's `.rules` files, and builds the data as they are typed.

## The data has been built with the text of the file in view.
signal built(data: _KeelProjectData)

const RulesText := preload("rules_text.gd")
const Widgets := preload("../widgets.gd")

const TYPING_SECONDS := 0.3

var files := ItemList.new()
var status: Label
var save_button: Button
var reload_button: Button
## The file in view, or null.
var code: RulesText
var _pages := MarginContainer.new()
var _timer := Timer.new()
## The hash of each file in the data's folders, by path.
var _hashes := {}


func _init() -> void:
	var right := VBoxContainer.new()
	files.custom_minimum_size.x = 200 * Widgets.scale
	files.item_selected.connect(func(index: int) -> void: open(files.get_item_metadata(index), 0))
	add_child(files)
	Widgets.fill(self, right)
	var bar := Widgets.row(right)
	status = Widgets.caption(bar)
	reload_button = Widgets.button(bar, "Reload", &"Reload", _reload)
	save_button = Widgets.button(bar, "Save", &"Save", save)
	Widgets.fill(right, _pages)
	_timer.one_shot = true
	_timer.timeout.connect(_build)
	add_child(_timer)


## Takes in the data files, as a hash by path. One without unsaved edits follows the disk.
func show_files(hashes: Dictionary) -> void:
	_hashes = hashes
	for text: RulesText in _pages.get_children():
		if not text.is_modified():
			text.reload()
	var paths := _paths()
	if code == null and not paths.is_empty():
		open(paths[0], 0)
	else:
		_show_state()
		_build()


## Shows a line, or with 0 the file as it was left. Returns false if it cannot be read.
func open(path: String, line: int) -> bool:
	var found := _pages.get_children().filter(func(it: RulesText) -> bool: return it.path == path)
	var text: RulesText = found[0] if found else RulesText.new(path)
	if not found:
		if not text.reload():
			text.free()
			_show_state(Keel.get_last_error_message())
			return false
		text.clear_undo_history()
		text.text_changed.connect(_on_typed)
		text.save_requested.connect(save)
		_pages.add_child(text)
	for other: RulesText in _pages.get_children():
		other.visible = other == text
	code = text
	if line > 0:
		code.go_to(line)
	_show_state()
	_build()
	return true


func get_unsaved_paths() -> PackedStringArray:
	var unsaved := _pages.get_children().filter(
		func(it: RulesText) -> bool: return it.is_modified()
	)
	return unsaved.map(func(it: RulesText) -> String: return it.path)


## Saves every file that has been edited, and returns whether all could be.
func save() -> bool:
	var refusals: PackedStringArray = []
	for text: RulesText in _pages.get_children():
		if text.is_modified() and not text.save():
			refusals.append(Keel.get_last_error_message())
	_show_state("; ".join(refusals))
	return refusals.is_empty()


func _paths() -> Array:
	var paths := _hashes.keys().filter(
		func(path: String) -> bool: return path.get_extension().to_lower() == "rules"
	)
	for text: RulesText in _pages.get_children():
		if text.path not in paths and (text == code or text.is_modified()):
			paths.append(text.path)
	return paths


func _reload() -> void:
	_show_state("" if code.reload() else Keel.get_last_error_message())


func _on_typed() -> void:
	_show_state()
	_timer.start(TYPING_SECONDS)


func _build() -> void:
	# Alone, a file from elsewhere would seem to be full of faults.
	var data := code.build() if code != null and code.path in _hashes else null
	if data != null and visible:
		built.emit(data)


func _show_state(refusal: String = "") -> void:
	var unsaved := get_unsaved_paths()
	files.clear()
	for path: String in _paths():
		var index := files.add_item(path.trim_prefix("res://") + ("(*)" if path in unsaved else ""))
		files.set_item_metadata(index, path)
		if code != null and path == code.path:
			files.select(index)
	var caption := "No data folder has a .rules file." if code == null else code.path
	if code != null and code.path not in _hashes:
		caption += '  ·  Press "Add data folder" to see its faults.'
	Widgets.show_status(status, caption, refusal)
	save_button.disabled = unsaved.is_empty()
	reload_button.disabled = code == null
