class_name ChoicePanel
extends PanelContainer
## Offers the first choice that waits for this player, in the words of the tale of the same name.

var _game: Game
## The name of the choice on show, and its row.
var _shown := []
var _has_paused := false
var _title: Label
var _text: Label
var _options: BoxContainer


func _init(game: Game) -> void:
	_game = game
	visible = false
	var column := Look.add_box(self, true)
	_title = Look.add_label(column, "", &"Title")
	_text = Look.add_label(column)
	_text.autowrap_mode = TextServer.AUTOWRAP_WORD
	_text.custom_minimum_size.x = 400
	_options = Look.add_box(column, true)
	Look.add_label(column, "After a month, the first answer is given for you.", &"Faded")


func _process(_delta: float) -> void:
	var waiting := _find_waiting()
	if waiting == _shown:
		return
	_shown = waiting
	visible = not waiting.is_empty()
	Look.clear(_options)
	if visible:
		_offer(waiting[0], waiting[1])
	# A game with other players does not wait.
	if _game.link.get_state() == KeelMatch.STATE_ALONE:
		if visible and not _game.campaign.paused:
			_has_paused = true
			_game.campaign.paused = true
		elif not visible and _has_paused:
			_has_paused = false
			_game.campaign.paused = _game.selection.own_country() == 0


func _find_waiting() -> Array:
	var campaign := _game.campaign
	for tale in campaign.knowledge.get_members(&"Tale"):
		var choice := campaign.knowledge.get_being_name(tale)
		var formula := "first(c in %s where c.who.player == p)" % choice
		var row: int = campaign.world.query(formula, {p = _game.link.own_player})
		if row != 0:
			return [choice, row]
	return []


func _offer(choice: StringName, row: int) -> void:
	var campaign := _game.campaign
	var story: Dictionary = campaign.knowledge.get_value(choice, &"Story")
	var text: String = story.Text
	if "{province}" in text:
		var province: int = campaign.read(choice, row, "province")
		text = text.format({province = campaign.map.get_province_name(province)})
	if "{sender}" in text:
		text = text.format({sender = campaign.read(choice, row, "sender.name")})
	_title.text = story.Title
	_text.text = text
	for option: Dictionary in story.Options:
		var action := "%s.%s" % [choice, option.Name]
		_options.add_child(ActionButton.new(_game, option.Label, action, [row]))
