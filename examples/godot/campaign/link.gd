class_name Link
extends KeelMatch
## Carries a player's actions to the campaign, alone or in a match over ENet.

## Who plays here, in a match or not.
var own_player := 1


func _ready() -> void:
	joined.connect(func() -> void: own_player = player)


## Lets others join the game as it stands.
func host_at(address: String, port: int) -> Error:
	if address != "*" and not address.is_valid_ip_address():
		return ERR_INVALID_PARAMETER
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(address)
	wanted_player = own_player
	var error := peer.create_server(port)
	return host(peer) if error == OK else error


## Ends in `joined` or `ended`.
func join_at(address: String, port: int) -> Error:
	var peer := ENetMultiplayerPeer.new()
	wanted_player = 0
	var error := peer.create_client(address, port)
	return join(peer) if error == OK else error


## A paused game obeys at once.
func act(action: StringName, arguments: Array) -> void:
	if get_state() != STATE_JOINING:
		runtime.world.submit_action(action, arguments, own_player)
		if runtime.paused:
			runtime.world.apply_commands()


func set_pace(speed: float, paused: bool) -> void:
	runtime.speed = speed
	runtime.paused = paused
