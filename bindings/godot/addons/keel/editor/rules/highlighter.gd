@tool
extends SyntaxHighlighter
## Colours `.rules` files, a line at a time, as the editor's theme colours scripts.

## By the theme's name for its colour, each kind of token. The first that matches wins.
## Most keywords can also name a column, so they count only where no name could stand.
const TOKENS := {
	"comment": r"#.*",
	"string": r'"(?:[^"\\]|\\.)*"?',
	"user_type": r'[@$](?:"[^"]*"?|\w+)',
	"number": r"\b\d[\d_]*(?:\.\d+)?%?",
	"control_flow_keyword": r"\b(?:if|else|for|where|return)\b",
	"keyword":
	(
		r"\b(?:and|or|not|in|is|let|true|false|none|self)\b|\b(?:"
		+ r"global|table|grid|route|rule|func|event|action|choice|option|use|replace|drop|extend|"
		+ r"stat|machine|modified|moves|by|from|was|cascade|every|on|at|before|after|do|when|within|"
		+ r"weight|require|emit|apply|lift|send|to|remove|stop|ask|of|try|can|as"
		+ r')(?= +[\w@$"{])'
	),
	"base_type": r"\b(?:int|fixed|bool|text|date|list|map)\b(?! *(?::|=>))",
	"function": r"\w+(?=\()",
	"text": r"\w+",
	"symbol": r"[^\w\s]",
}

static var _pattern := RegEx.create_from_string("(*UCP)(%s)" % ")|(".join(TOKENS.values()))


static func color_line(line: String) -> Dictionary:
	var colors := {}
	var kinds := TOKENS.keys()
	for token in _pattern.search_all(line):
		var group := 1
		while token.get_start(group) < 0:
			group += 1
		colors[token.get_start()] = {"color": _color(kinds[group - 1])}
	return colors


static func _color(kind: String) -> Color:
	if not Engine.is_editor_hint():
		return Color.WHITE
	var setting := "text_editor/theme/highlighting/%s_color" % kind
	return EditorInterface.get_editor_settings().get_setting(setting)


func _get_line_syntax_highlighting(line: int) -> Dictionary:
	return color_line(get_text_edit().get_line(line))
