@tool
extends VBoxContainer
## One row from top to bottom: its stats with their modifiers, its machines, and then the rest.

signal cell_activated(column: String)

const Widgets := preload("../widgets.gd")

const KINDS := ["stat", "machine", "stored", "derived"]

var title: Label
var tree := Widgets.table(["Column", "Value"])


func _init() -> void:
	title = Widgets.heading(self)
	tree.column_titles_visible = false
	tree.button_clicked.connect(_on_why_clicked.unbind(3))
	Widgets.fill(self, tree)


func show_row(row: Dictionary) -> void:
	show()
	title.text = "global" if row.table == "global" else "%s[%d]" % [row.table, row.id]
	if row.is_gone:
		title.text += " is gone"
	var columns: Array = []
	for kind: String in KINDS:
		columns += row.columns.filter(func(column: Dictionary) -> bool: return column.kind == kind)
	var items := Widgets.resize(tree, columns.size())
	for index in items.size():
		_show_column(items[index], columns[index])


func _show_column(item: TreeItem, column: Dictionary) -> void:
	Widgets.set_texts(item, [column.name, column.value])
	item.set_tooltip_text(0, "%s: %s (%s)" % [column.name, column.type, column.kind])
	var is_derived: bool = column.kind in ["derived", "stat"]
	item.set_custom_color(1, Widgets.color("accent" if is_derived else "font"))
	var has_button := item.get_button_count(1) > 0
	if column.kind == "stored" and not has_button and Widgets.icon(&"History"):
		item.add_button(1, Widgets.icon(&"History"), 0, false, "Why? What wrote this cell")
	elif column.kind != "stored" and has_button:
		item.erase_button(1, 0)
	var parts := Widgets.resize(tree, column.lines.size(), item)
	for index in parts.size():
		parts[index].set_text(0, column.lines[index])
		parts[index].set_expand_right(0, true)
		parts[index].set_custom_color(0, Color(Widgets.color("font"), 0.75))


func _on_why_clicked(item: TreeItem) -> void:
	cell_activated.emit(item.get_text(0))
