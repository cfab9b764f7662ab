extends KeelSubsystem
## A small game: a table that its world saves, and a number that it saves itself.

const PAID: int = KeelEvent.FIRST_OF_GAME

var towns := KeelTable.new()
var gold: int = 0
var heard: Array[String] = []
## Ways to misbehave: "save", "load", "forget" and "autosave".
var fault: String = ""
var autosaves: int = 0


func _init() -> void:
	subscriptions = [PAID]


func _initialize() -> void:
	towns.add_column(&"people", KeelTable.COLUMN_INT64)
	towns.add_rows(2)
	world.adopt(&"towns", towns)


func _on_command(command: KeelCommand) -> void:
	heard.append("command %d" % command.player)
	gold += command.kind
	world.raise_event(PAID, command.player, 0, gold, command.payload)


func _on_day(date: KeelDate) -> void:
	heard.append("day %d" % date.day)


func _on_tick(_tick: int) -> void:
	gold += 1
	if fault == "autosave":
		world.save("user://auto%d.keel" % autosaves)
		autosaves += 1
	towns.compute(&"people", &"people", KeelTable.OP_ADD, world.random.below(10))


func _on_event(event: KeelEvent) -> void:
	heard.append("paid %s" % event.payload)


func _hash() -> PackedByteArray:
	return var_to_bytes(gold)


func _save() -> PackedByteArray:
	return PackedByteArray() if fault == "save" else var_to_bytes(gold)


func _load(state: PackedByteArray) -> bool:
	if fault == "load":
		fault = ""
		return false
	if fault != "forget":
		gold = bytes_to_var(state) if state else 0
	return true
