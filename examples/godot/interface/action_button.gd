class_name ActionButton
extends Button
## Sends an action. It is grey while a requirement is unmet, and its tooltip says which.

var arguments: Array
## What the action is for, which the tooltip starts with.
var about: String

var _game: Game
var _action: StringName


func _init(game: Game, label: String, action: StringName, given: Array, words: String = "") -> void:
	_game = game
	_action = action
	arguments = given
	about = words
	text = label
	focus_mode = FOCUS_NONE
	pressed.connect(func() -> void: game.link.act(action, arguments))


func _ready() -> void:
	_process(0.0)


func _process(_delta: float) -> void:
	if is_visible_in_tree():
		disabled = not _requirements().allowed


func _get_tooltip(_at: Vector2) -> String:
	var lines := PackedStringArray([about] if about else [])
	var requirements := _requirements()
	if not requirements.allowed:
		lines.append("✗ " + (requirements.text as String).replace("\n", "\n✗ "))
	else:
		var preview := _game.campaign.world.preview_action(
			_action, arguments, _game.link.own_player
		)
		lines.append_array(_game.tips.of_changes(preview.changes))
	return "\n".join(lines)


func _requirements() -> Dictionary:
	return _game.campaign.world.explain_action(_action, arguments, _game.link.own_player)
