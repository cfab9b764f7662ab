class_name Chronicle
extends KeelSubsystem
## Counts the conquests, to show how a subsystem saves and hashes bytes of its own.

var conquests := 0


func _init() -> void:
	dependencies = ["War"]
	subscriptions = [KeelEvent.OWNER_CHANGED]


func _on_event(_event: KeelEvent) -> void:
	conquests += 1


func _hash() -> PackedByteArray:
	return _save()


func _save() -> PackedByteArray:
	return PackedInt64Array([conquests]).to_byte_array()


func _load(state: PackedByteArray) -> bool:
	conquests = state.decode_s64(0) if state.size() == 8 else 0
	return true
