class_name CountryPanel
extends PanelContainer
## The owner of the selected province: its laws if it is the player's own, and else diplomacy.

## Each action's label and what it is for.
const DIPLOMACY := {
	&"SendGift": ["Send a gift", "Gold buys goodwill, which fades."],
	&"AskAccess": ["Ask for access", "Lets your armies cross their land."],
	&"DeclareWar": ["Declare war", "Besiege their provinces, and take their crown."],
	&"OfferPeace": ["Offer peace", "Each side keeps what it holds."],
}

var _game: Game
var _country := 0
var _own := 0
var _shield := Shield.new(20)
var _title: Label
var _facts: Label
var _actions: GridContainer


func _init(game: Game) -> void:
	_game = game
	custom_minimum_size.x = 290
	var column := Look.add_box(self, true)
	var heading := Look.add_box(column, false)
	heading.add_child(_shield)
	_title = Look.add_label(heading, "", &"Title")
	_facts = Look.add_label(column)
	_actions = Look.add_grid(column)
	game.campaign.opened.connect(_offer.bind(0, 0))


func _process(_delta: float) -> void:
	var country: int = _game.campaign.read(&"provinces", _game.selection.province, "owner")
	if country != _country or _game.selection.own_country() != _own:
		_offer(country, _game.selection.own_country())
	visible = country != 0
	if not visible:
		return
	var law := _game.campaign.knowledge.get_being_name(_read("law"))
	_shield.show_country(_game.campaign.map, country)
	_title.text = _read("name")
	_facts.text = "%d armies, %d gold\nLaw: %s" % [_read("army_count"), _read("gold"), law]
	if _own not in [0, country]:
		_facts.text += "\nOpinion of you: %+d\n%s" % [_read("opinion").get(_own, 0), _relation()]


func _offer(country: int, own: int) -> void:
	_country = country
	_own = own
	Look.clear(_actions)
	if country == 0:
		return
	if own == 0:
		_actions.add_child(ActionButton.new(_game, "Rule %s" % _read("name"), &"Claim", [country]))
	elif own == country:
		for law in _game.campaign.knowledge.get_members(&"Law"):
			var label := _game.campaign.knowledge.get_being_name(law)
			var about := "A reform lasts two years or more.\n" + _game.tips.of_modifier(law)
			_actions.add_child(ActionButton.new(_game, label, &"Enact", [law], about))
	else:
		for action: StringName in DIPLOMACY:
			var words: Array = DIPLOMACY[action]
			_actions.add_child(ActionButton.new(_game, words[0], action, [country], words[1]))


func _relation() -> String:
	if _own in _read("enemies"):
		var formula := "[gains(countries[a], countries[b]), gains(countries[b], countries[a])]"
		var gains: Array = _game.campaign.world.query(formula, {a = _own, b = _country})
		return "At war: %d provinces taken, %d lost" % gains
	if _own in _read("truces"):
		return "Truce for %d months" % _read("truces")[_own]
	var has_access: bool = _country in _game.campaign.read(&"countries", _own, "access")
	return "At peace, and open to your armies" if has_access else "At peace"


func _read(column: String) -> Variant:
	return _game.campaign.read(&"countries", _country, column)
