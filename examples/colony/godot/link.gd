extends KeelMatch
## Shares the colony over ENet. Every player builds from the same stock.

## A line for the player.
signal news(text: String)

## The port that it hosts on. Asking for port 0 gives any that is free.
var port: int


func _ready() -> void:
	joined.connect(news.emit.bind("You are in the host's colony"))
	ended.connect(func(reason: String) -> void: news.emit("You play on alone: " + reason))
	player_joined.connect(func(who: int) -> void: news.emit("Player %d has joined" % who))
	player_left.connect(func(who: int, _why: String) -> void: news.emit("Player %d has left" % who))


## Lets others join the game as it stands. The address `*` lets other machines in.
func host_at(address: String, wanted: int) -> void:
	if address != "*" and not address.is_valid_ip_address():
		news.emit("To host, enter * or an IP address of this machine")
		return
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(address)
	if peer.create_server(wanted) == OK and host(peer) == OK:
		port = peer.host.get_local_port()
		news.emit("Hosting on port %d" % port)
	else:
		news.emit("Cannot host at %s:%d. Is the port in use?" % [address, wanted])


func join_at(address: String, at: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	if peer.create_client(address, at) == OK and join(peer) == OK:
		news.emit("Calling %s:%d..." % [address, at])
	else:
		news.emit("Cannot call %s:%d" % [address, at])
