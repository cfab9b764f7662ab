class_name Lockstep
extends Node
## Carries a player's orders to the campaign, alone or over ENet.
##
## Every peer runs the whole game, and only orders and hashes travel. The host stamps each order and
## keeps the time. A guest runs a tick once the host has sent its hash, which comes after all of
## that tick's orders, and the host waits for a guest who is `MOST_LEAD` ticks behind. Messages are
## reliable and arrive in order.

## This guest has loaded the host's game.
signal joined
signal guest_joined(player: int)
signal guest_left(player: int)
## This guest was refused, or has lost the host.
signal ended(reason: String)
## A guest's game differed from the host's. The game is paused, and that guest gets the host's
## state.
signal desynced(tick: int, report: String)

enum Role { ALONE, HOST, GUEST }

const HOST_PEER := 1
const MOST_GUESTS := 7
const MOST_LEAD := 480
const FASTEST := 1000.0
const REPORTS := "user://desync"
const MAP_FILES: Array[String] = [
	"provinces.png", "terrain.png", "definition.csv", "adjacencies.csv"
]


class Guest:
	var player := 0
	## The ticks that were sent to this guest and are not yet confirmed.
	var behind := 0


@export var campaign: Campaign

var role := Role.ALONE
## Who plays here. The host is 1.
var player := 1

## The host's guests, by peer id.
var _guests := {}
var _unsent_hashes := PackedInt64Array()
## Whether this guest has the host's state.
var _in_step := false


func _ready() -> void:
	campaign.tick_ended.connect(_on_tick_ended)
	campaign.loaded.connect(_on_loaded, CONNECT_DEFERRED)
	multiplayer.connected_to_server.connect(_on_connected)
	multiplayer.connection_failed.connect(
		_end.bind("Nobody is hosting at that address."), CONNECT_DEFERRED
	)
	multiplayer.server_disconnected.connect(_end.bind("The host has left."), CONNECT_DEFERRED)
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	(multiplayer as SceneMultiplayer).server_relay = false


func _process(_delta: float) -> void:
	if role == Role.HOST:
		_send_ticks()


## Lets others join the game as it stands. With port 0 the system picks one, which `get_port` tells.
func host(address: String, port: int) -> Error:
	if address != "*" and not address.is_valid_ip_address():
		return ERR_INVALID_PARAMETER
	leave()
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(address)
	return _connect_as(Role.HOST, peer, peer.create_server(port, MOST_GUESTS))


## Ends in `joined` or `ended`.
func join(address: String, port: int) -> Error:
	leave()
	var peer := ENetMultiplayerPeer.new()
	return _connect_as(Role.GUEST, peer, peer.create_client(address, port))


## The game goes on alone.
func leave() -> void:
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	role = Role.ALONE
	_guests.clear()
	_unsent_hashes.clear()
	_in_step = false
	campaign.auto_process = true
	if campaign.is_running():
		campaign.world.clock.limit = -1


func get_port() -> int:
	return (multiplayer.multiplayer_peer as ENetMultiplayerPeer).host.get_local_port()


func order(kind: Order.Kind, subject: int, target: int = 0) -> void:
	if role != Role.GUEST:
		_stamp(kind, Order.pack(subject, target), player)
	elif _in_step:
		_ask_for_order.rpc_id(HOST_PEER, kind, Order.pack(subject, target))


## Any player may set the pace.
func set_pace(speed: float, paused: bool) -> void:
	if role != Role.GUEST:
		_take_pace(speed, paused)
		for peer: int in _guests:
			_take_pace.rpc_id(peer, speed, paused)
	elif _in_step:
		_ask_for_pace.rpc_id(HOST_PEER, speed, paused)


func _connect_as(new_role: Role, peer: ENetMultiplayerPeer, error: Error) -> Error:
	if error == OK:
		multiplayer.multiplayer_peer = peer
		role = new_role
		campaign.auto_process = role == Role.HOST
	return error


## Equal for players whose data, mods and map give the same game.
func _content() -> int:
	var hashes := PackedInt64Array([campaign.knowledge.get_content_hash()])
	for file in MAP_FILES:
		hashes.append(
			Keel.hash_bytes(FileAccess.get_file_as_bytes(campaign.map_path.path_join(file)))
		)
	return Keel.hash_bytes(hashes.to_byte_array())


#region The host


func _sender() -> Guest:
	return _guests.get(multiplayer.get_remote_sender_id())


@rpc("any_peer", "reliable")
func _ask_to_join(content: int, mods: PackedStringArray) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if role != Role.HOST or _guests.has(peer):
		return
	if content != _content():
		var lists := [Mods.describe(campaign.mods), Mods.describe(mods)]
		_refuse.rpc_id(
			peer, "The host's data differs from yours. The host has %s, and you have %s." % lists
		)
		(multiplayer.multiplayer_peer as ENetMultiplayerPeer).get_peer(peer).peer_disconnect_later()
		return
	_send_ticks()
	var guest := Guest.new()
	guest.player = _free_player()
	_guests[peer] = guest
	_send_game(peer)
	guest_joined.emit(guest.player)


## The lowest, so that a player who comes back finds their country again.
func _free_player() -> int:
	var taken := _guests.values().map(func(guest: Guest) -> int: return guest.player)
	var free := 1
	while free == player or taken.has(free):
		free += 1
	return free


## A save holds the orders that wait, too.
func _send_game(peer: int) -> void:
	var guest: Guest = _guests[peer]
	guest.behind = 0
	_take_game.rpc_id(peer, guest.player, campaign.world.save_to_bytes())


func _on_loaded(_world: KeelWorld, _losses: PackedStringArray) -> void:
	_unsent_hashes.clear()
	for peer: int in _guests:
		_send_game(peer)


func _on_peer_disconnected(peer: int) -> void:
	var guest: Guest = _guests.get(peer)
	if _guests.erase(peer):
		guest_left.emit(guest.player)


@rpc("any_peer", "reliable")
func _ask_for_order(kind: int, payload: PackedByteArray) -> void:
	if _sender() != null and Order.Kind.values().has(kind) and payload.size() == Order.SIZE:
		_stamp(kind, payload, _sender().player)


@rpc("any_peer", "reliable")
func _ask_for_pace(speed: float, paused: bool) -> void:
	if _sender() != null and speed > 0 and speed <= FASTEST:
		set_pace(speed, paused)


## A paused game obeys at once, on every peer at the same tick.
func _stamp(kind: int, payload: PackedByteArray, giver: int) -> void:
	_send_ticks()
	var command := campaign.world.submit_command(kind, payload, giver)
	for peer: int in _guests:
		_take_order.rpc_id(
			peer, kind, payload, giver, command.tick, command.sequence, campaign.paused
		)
	if campaign.paused:
		campaign.world.apply_commands()


func _on_tick_ended(world: KeelWorld, tick: int, world_hash: int) -> void:
	if not _guests.is_empty():
		_unsent_hashes.append(world_hash)
		world.take_snapshot(_slot(tick))


## A ring of snapshots reaches back to any tick that a guest has yet to confirm.
func _slot(tick: int) -> int:
	return posmod(tick, MOST_LEAD + 1) + 1


func _send_ticks() -> void:
	var slowest := 0
	for peer: int in _guests:
		var guest: Guest = _guests[peer]
		if not _unsent_hashes.is_empty():
			_take_ticks.rpc_id(peer, _unsent_hashes)
		guest.behind += _unsent_hashes.size()
		slowest = maxi(slowest, guest.behind)
	_unsent_hashes.clear()
	var clock := campaign.world.clock
	clock.limit = -1 if _guests.is_empty() else clock.tick + maxi(MOST_LEAD - slowest, 0)


@rpc("any_peer", "reliable")
func _confirm(ticks: int) -> void:
	if _sender() != null:
		_sender().behind -= clampi(ticks, 0, _sender().behind)


@rpc("any_peer", "reliable")
func _report_desync(tick: int, theirs: PackedByteArray) -> void:
	if _sender() == null:
		return
	var guest_peer := multiplayer.get_remote_sender_id()
	var report := (
		"Player %d went out of step at tick %d. %s"
		% [_sender().player, tick, _compare(tick, theirs)]
	)
	_send_ticks()
	set_pace(campaign.speed, true)
	_send_game(guest_peer)
	for peer: int in _guests:
		_take_report.rpc_id(peer, tick, report)
	_take_report(tick, report)


## Names the first difference, and keeps both states for `keel save diff`.
func _compare(tick: int, theirs: PackedByteArray) -> String:
	var ours := REPORTS.path_join("host.save")
	if (
		campaign.world.save(ours, PackedByteArray(), _slot(tick)) != OK
		or KeelSave.inspect(ours).tick != tick
	):
		return "The host no longer has that tick."
	var file := FileAccess.open(REPORTS.path_join("guest.save"), FileAccess.WRITE)
	if file != null:
		file.store_buffer(theirs)
	return (
		"Host against guest: %s"
		% KeelSave.diff(ours, theirs).get("text", "no difference can be named")
	)


#endregion
#region A guest


func _on_connected() -> void:
	_ask_to_join.rpc_id(HOST_PEER, _content(), campaign.mods)


@rpc("authority", "reliable")
func _refuse(reason: String) -> void:
	_end.call_deferred(reason)


func _end(reason: String) -> void:
	if role == Role.GUEST:
		leave()
		ended.emit(reason)


@rpc("authority", "reliable")
func _take_game(as_player: int, save: PackedByteArray) -> void:
	_in_step = campaign.world.load(save) == OK
	if _in_step:
		player = as_player
		joined.emit()
	else:
		_end.call_deferred("The host's game does not load: %s" % Keel.get_last_error_message())


@rpc("authority", "reliable")
func _take_order(
	kind: int, payload: PackedByteArray, giver: int, tick: int, sequence: int, at_once: bool
) -> void:
	if _in_step:
		campaign.world.submit_command(kind, payload, giver, tick, sequence)
		if at_once:
			campaign.world.apply_commands()


@rpc("authority", "reliable")
func _take_ticks(hashes: PackedInt64Array) -> void:
	if not _in_step:
		return
	var world := campaign.world
	for hosts_hash in hashes:
		world.advance()
		if world.get_hash() != hosts_hash:
			_in_step = false
			_report_desync.rpc_id(HOST_PEER, world.clock.tick, world.save_to_bytes())
			return
	_confirm.rpc_id(HOST_PEER, hashes.size())


@rpc("authority", "reliable")
func _take_pace(speed: float, paused: bool) -> void:
	campaign.speed = speed
	campaign.paused = paused


@rpc("authority", "reliable")
func _take_report(tick: int, report: String) -> void:
	desynced.emit(tick, report)

#endregion
