@tool
extends EditorSyntaxHighlighter
## Offers the colours of `.rules` files to the script editor, which takes no other base class.

const Highlighter := preload("highlighter.gd")


func _get_name() -> String:
	return "Keel rules"


func _get_supported_languages() -> PackedStringArray:
	return ["rules"]


func _get_line_syntax_highlighting(line: int) -> Dictionary:
	return Highlighter.color_line(get_text_edit().get_line(line))
