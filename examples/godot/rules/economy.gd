class_name Economy
extends KeelSubsystem
## Taxes, upkeep and new armies, once a month; and the commands that spend gold or claim a country.

const UPKEEP := 3
const MOST_GOLD := 2000
const PROVINCES_AN_ARMY := 15
const DEVELOPMENT_PRICE := 50
const MOST_DEVELOPMENT := 30

var _game: Campaign


func _initialize() -> void:
	_game = get_runtime() as Campaign


func _on_month(_date: KeelDate) -> void:
	_settle_accounts()
	for country in _game.country_ids():
		var capital := world.map.get_country_capital(country)
		var armies := _game.countries.get_int(country, &"Armies")
		@warning_ignore("integer_division")
		var has_room := armies <= world.map.get_owned_provinces(country).size() / PROVINCES_AN_ARMY
		var cost := world.knowledge.get_fixed(
			_game.countries.get_int(country, &"Unit"), &"Troops.Cost"
		)
		if world.map.get_province_owner(capital) == country and has_room and _pay(country, cost):
			_game.raise_army(country, capital)


func _on_command(command: KeelCommand) -> void:
	var order := Order.new(command)
	if order.kind == Order.Kind.CLAIM_COUNTRY:
		if _game.countries.has_row(order.subject) and _game.player_of(order.subject) == 0:
			_game.countries.set_int(order.subject, &"Player", order.player)
	elif order.kind == Order.Kind.DEVELOP_PROVINCE and _game.has_province(order.subject):
		_develop(order.subject, order.player)


func _develop(province: int, player: int) -> void:
	var country := world.map.get_province_owner(province)
	var development := world.map.get_province_development(province)
	if country == 0 or development >= MOST_DEVELOPMENT or _game.player_of(country) != player:
		return
	if _pay(country, DEVELOPMENT_PRICE):
		world.map.set_province_development(province, development + 1)


## The whole map's economy, with no loop over provinces.
func _settle_accounts() -> void:
	var provinces := _game.provinces
	var countries := _game.countries
	provinces.gather(&"Tax", &"Owner", countries, &"TaxRate")
	provinces.compute(&"Tax", &"Tax", KeelTable.OP_MULTIPLY, &"Yield")
	provinces.compute(&"Tax", &"Tax", KeelTable.OP_MULTIPLY, &"Development")
	countries.sum_by(&"Income", provinces, &"Owner", &"Tax")

	countries.sum_by(&"Armies", _game.armies, &"Country", 1)
	countries.compute(&"Upkeep", &"Armies", KeelTable.OP_MULTIPLY, UPKEEP)
	countries.compute(&"Gold", &"Gold", KeelTable.OP_ADD, &"Income")
	countries.compute(&"Gold", &"Gold", KeelTable.OP_SUBTRACT, &"Upkeep")
	countries.clamp(&"Gold", 0, MOST_GOLD)


## Takes the price from the country's gold, if it has that much.
func _pay(country: int, price: float) -> bool:
	var gold := _game.countries.get_float(country, &"Gold")
	if gold < price:
		return false
	_game.countries.set_float(country, &"Gold", gold - price)
	return true
