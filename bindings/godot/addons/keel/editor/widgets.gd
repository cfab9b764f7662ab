@tool
extends RefCounted
## Small controls in the editor's look. They work outside the editor too, without icons.

static var editor_theme: Theme
static var scale := 1.0


static func icon(icon_name: StringName) -> Texture2D:
	if editor_theme == null or not editor_theme.has_icon(icon_name, &"EditorIcons"):
		return null
	return editor_theme.get_icon(icon_name, &"EditorIcons")


## One of the editor's colours: "accent", "error", "warning", "success" or "font".
static func color(role: String) -> Color:
	return editor_theme.get_color(role + "_color", &"Editor") if editor_theme else Color.WHITE


static func faint() -> Color:
	return Color(color("font"), 0.55)


## Adds a control that takes the room which its siblings leave.
static func fill(parent: Node, control: Control, ratio: float = 1.0) -> void:
	control.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	if parent is not HBoxContainer and parent is not GridContainer:
		control.size_flags_vertical = Control.SIZE_EXPAND_FILL
	control.size_flags_stretch_ratio = ratio
	parent.add_child(control)


static func clear(parent: Node) -> void:
	for child in parent.get_children():
		parent.remove_child(child)
		child.queue_free()


static func row(parent: Node) -> HBoxContainer:
	var made := HBoxContainer.new()
	parent.add_child(made)
	return made


static func label(parent: Node, text: String = "") -> Label:
	var made := Label.new()
	made.text = text
	parent.add_child(made)
	return made


## A label that takes the free width, and never widens its parent.
static func caption(parent: Node, text: String = "") -> Label:
	var made := label(parent, text)
	made.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	made.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	return made


static func heading(parent: Node, text: String = "") -> Label:
	var made := caption(parent, text)
	made.theme_type_variation = &"HeaderSmall"
	return made


static func button(parent: Node, text: String, icon_name: StringName, action: Callable) -> Button:
	var made := Button.new()
	made.text = text
	made.icon = icon(icon_name)
	made.pressed.connect(action)
	parent.add_child(made)
	return made


## A button that shows only its icon.
static func tool(parent: Node, tip: String, icon_name: StringName, action: Callable) -> Button:
	var made := button(parent, "" if icon(icon_name) else tip, icon_name, action)
	made.tooltip_text = tip
	made.theme_type_variation = &"FlatButton"
	return made


static func check(parent: Node, text: String, action: Callable) -> CheckBox:
	var made := CheckBox.new()
	made.text = text
	made.toggled.connect(action)
	parent.add_child(made)
	return made


## A drop-down list that calls `action` with the chosen value.
static func choice(parent: Node, action: Callable) -> OptionButton:
	var made := OptionButton.new()
	made.fit_to_longest_item = false
	made.clip_text = true
	made.item_selected.connect(func(index: int) -> void: action.call(made.get_item_metadata(index)))
	fill(parent, made)
	return made


## Fills a `choice`. With a `none`, its first item stands for the empty name.
static func offer(
	list: OptionButton, names: PackedStringArray, chosen: String, none: String = ""
) -> void:
	list.clear()
	for value in names if none.is_empty() else PackedStringArray([""]) + names:
		list.add_item(none if value.is_empty() else value)
		list.set_item_metadata(list.item_count - 1, value)
	list.select(-1)
	for index in list.item_count:
		if str(list.get_item_metadata(index)).nocasecmp_to(chosen) == 0:
			list.select(index)


## A text field that calls `action` with new text, on Enter or when it loses the focus.
static func field(parent: Node, hint: String, action: Callable, ratio: float = 1.0) -> LineEdit:
	var made := LineEdit.new()
	made.placeholder_text = hint
	made.select_all_on_focus = true
	made.add_theme_constant_override(&"minimum_character_width", 2)
	var commit := func() -> void:
		if made.text != made.get_meta(&"shown", ""):
			made.set_meta(&"shown", made.text)
			action.call(made.text.strip_edges())
	made.text_submitted.connect(commit.unbind(1))
	made.focus_exited.connect(commit)
	fill(parent, made, ratio)
	return made


## Sets the text of a `field`, without that counting as an edit.
static func show_text(target: LineEdit, text: String) -> void:
	target.set_meta(&"shown", text)
	if target.text != text:
		target.text = text


static func search_box(parent: Node, hint: String) -> LineEdit:
	var made := LineEdit.new()
	made.placeholder_text = hint
	made.clear_button_enabled = true
	made.right_icon = icon(&"Search")
	parent.add_child(made)
	return made


static func table(titles: PackedStringArray) -> Tree:
	var made := Tree.new()
	made.columns = titles.size()
	made.column_titles_visible = true
	made.hide_root = true
	made.select_mode = Tree.SELECT_ROW
	made.allow_reselect = true
	for column in titles.size():
		made.set_column_title(column, titles[column])
		made.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		made.set_column_clip_content(column, true)
	return made


## Gives a `table`, or one of its items, so many children. Reusing them keeps the view still.
static func resize(tree: Tree, size: int, parent: TreeItem = null) -> Array[TreeItem]:
	if parent == null:
		parent = tree.get_root() if tree.get_root() else tree.create_item()
	for item: TreeItem in parent.get_children().slice(size):
		item.free()
	for index in size - parent.get_child_count():
		parent.create_child()
	return parent.get_children()


static func set_texts(item: TreeItem, texts: Array) -> void:
	for column in texts.size():
		item.set_text(column, one_line(texts[column]))


static func one_line(text: String) -> String:
	return text.replace("\n", "\\n")


## Shows a refusal in the colour of errors, or else the text.
static func show_status(target: Label, text: String, refusal: String) -> void:
	target.text = one_line(refusal if refusal else text)
	target.tooltip_text = refusal
	target.add_theme_color_override(&"font_color", color("error") if refusal else faint())


## A count, with commas between its thousands.
static func count(value: int) -> String:
	return "%s,%03d" % [count(floori(value / 1000.0)), value % 1000] if value > 999 else str(value)


static func number(value: float) -> String:
	return str(value).trim_suffix(".0")


## Runs calls of Keel whose refusals a tool shows itself, and returns their result.
static func quietly(call: Callable) -> Variant:
	var was_logging := Keel.is_error_logging_enabled()
	Keel.set_error_logging_enabled(false)
	var result: Variant = call.call()
	Keel.set_error_logging_enabled(was_logging)
	return result
