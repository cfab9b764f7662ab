extends KeelSubsystem

const PAID := KeelEvent.FIRST_OF_GAME

var towns := KeelTable.new()
var gold := 0


func _init() -> void:
	subscriptions = [PAID]


func _initialize() -> void:
	towns.add_column(&"people", KeelTable.COLUMN_INT64)
	towns.add_rows(2)
	world.adopt(&"towns", towns)


func _on_command(command: KeelCommand) -> void:
	world.raise_event(PAID, command.player, 0, command.payload[0])


func _on_day(_date: KeelDate) -> void:
	towns.compute(&"people", &"people", KeelTable.OP_ADD, world.random.between(1, 100))


func _on_event(event: KeelEvent) -> void:
	gold += event.after


func _hash() -> PackedByteArray:
	return _save()


func _save() -> PackedByteArray:
	return PackedInt64Array([gold]).to_byte_array()


func _load(state: PackedByteArray) -> bool:
	gold = state.decode_s64(0) if state else 0
	return true
