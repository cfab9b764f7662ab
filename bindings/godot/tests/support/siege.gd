extends KeelSubsystem
## Adopts a table in tick 5, saves a number that it does not hash, and adds a ledger on command.

const Ledger := preload("res://support/ledger.gd")

var days: int = 0


func _on_command(_command: KeelCommand) -> void:
	get_runtime().add_subsystem(Ledger)


func _on_tick(tick: int) -> void:
	days += 1
	if tick < 5:
		return
	if not world.find_part(&"siege"):
		world.adopt(&"siege", KeelTable.new())
	world.find_part(&"siege").add_rows(1)


func _save() -> PackedByteArray:
	return var_to_bytes(days)


func _load(state: PackedByteArray) -> bool:
	days = bytes_to_var(state)
	return true
