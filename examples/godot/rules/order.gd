class_name Order
extends RefCounted
## What a player can command. Each command carries two little-endian 32-bit numbers.

enum Kind { NONE, CLAIM_COUNTRY, MOVE_ARMY, DEVELOP_PROVINCE }

const SIZE := 8

var kind := Kind.NONE
var player := 0
var subject := 0
var target := 0


## A command comes from a player, perhaps over a network, so one that makes no sense has no kind.
func _init(command: KeelCommand) -> void:
	if command.payload.size() == SIZE and command.player != 0:
		kind = command.kind as Kind
		player = command.player
		subject = command.payload.decode_u32(0)
		target = command.payload.decode_u32(4)


static func pack(first: int, second: int = 0) -> PackedByteArray:
	var payload := PackedByteArray()
	payload.resize(SIZE)
	payload.encode_u32(0, first)
	payload.encode_u32(4, second)
	return payload
