class_name Herald
extends Node
## Turns the events of the rules into news.

var _game: Game


func _init(game: Game) -> void:
	_game = game
	game.campaign.rule_event.connect(_on_rule_event)


func _on_rule_event(_world: KeelWorld, event: StringName, it: Dictionary) -> void:
	var map := _game.campaign.map
	var own := _game.selection.own_country()
	match event:
		&"WarDeclared":
			_tell("%s declares war on %s.", it.attacker, it.defender)
			if it.defender == own and _game.link.get_state() == KeelMatch.STATE_ALONE:
				_game.campaign.paused = true
				_game.hud.alert("%s has declared war on you." % map.get_country_name(it.attacker))
		&"PeaceMade":
			_tell("%s makes peace with %s.", it.one, it.other)
			if own in [it.one, it.other] and _game.campaign.read(&"countries", own, "size") == 0:
				_game.hud.alert("Your last province is lost. The menu starts a new game.")
		&"Answered" when it.sender == own:
			_tell("%s agrees to what %s asks." if it.agreed else "%s refuses %s.", it.ruler, own)
		&"Captured" when own != 0 and own in [it.victor, it.loser]:
			var names := [map.get_country_name(it.victor), map.get_province_name(it.province)]
			_game.hud.tell("%s takes %s." % names, _ink(it.victor))
		&"Built" when own != 0 and map.get_province_owner(it.province) == own:
			var kind := _game.campaign.knowledge.get_being_name(it.kind)
			_game.hud.tell("%s built in %s." % [kind, map.get_province_name(it.province)])
		&"Won":
			var winner := map.get_country_name(it.country)
			var news := "You have won!" if it.country == own else "%s has won." % winner
			_game.hud.alert(news + " You may play on, or start a new game from the menu.")


func _tell(news: String, doer: int, other: int) -> void:
	var map := _game.campaign.map
	_game.hud.tell(news % [map.get_country_name(doer), map.get_country_name(other)], _ink(doer))


func _ink(country: int) -> Color:
	return _game.campaign.map.get_country_color(country).lightened(0.5)
