extends Case
## Matches between runtimes of one process, over real sockets on loopback.

const LOOPBACK := "127.0.0.1"


class Bank:
	extends KeelSubsystem

	var towns := KeelTable.new()

	func _init() -> void:
		subsystem_name = "Bank"

	func _initialize() -> void:
		towns.add_column(&"gold", KeelTable.COLUMN_INT64)
		towns.add_rows(40000)  # More than a WebSocket's buffer holds, even when compressed.
		world.adopt(&"towns", towns)

	func _on_command(command: KeelCommand) -> void:
		var gold: int = towns.get_int(command.player, &"gold")
		towns.set_int(command.player, &"gold", gold + command.payload[0])
		world.raise_event(KeelEvent.FIRST_OF_GAME, command.player)


var _news := PackedStringArray()


func test_rollback_over_enet() -> void:
	var server := _enet_server()
	var port := server.host.get_local_port()
	var host := _peer("host", {rollback = true, version = "1"})
	var guest := _peer("guest", {report_outcomes = true})
	equal(host.host(server), OK)
	equal(guest.join(_enet_client(port)), OK)
	await _heard("guest ended the host's game has version `1`, and the guest's ``")
	await _heard("host refused")

	guest.version = "1"
	guest.join(_enet_client(port))
	equal(guest.get_state(), KeelMatch.STATE_JOINING)
	await _heard("host player_joined 2")
	var seen: Array[int] = []
	_runtime(guest).event_raised.connect(
		func(_world: KeelWorld, event: KeelEvent) -> void: seen.append(event.certainty)
	)
	await _until(func() -> bool: return _world(guest).clock.tick > _world(host).clock.tick)
	_world(guest).submit_command(1, [5])
	await _until(func() -> bool: return seen.size() == 2)
	equal(seen, [KeelEvent.PREDICTED, KeelEvent.CONFIRMED])
	equal([_towns(host).get_int(2, &"gold"), guest.player], [5, 2])

	for peer: int in 2:
		expect("towns.columns.gold[6] (row 7): 9 against 0")
	_towns(host).set_int(7, &"gold", 9)
	await _heard("guest desynced 2")
	await _agree(host, guest)

	guest.leave()
	await _heard("host player_left 2 the guest has left")
	guest.join(_enet_client(port))
	await _heard("host player_joined 2")
	equal(host.kick(2, "Enough"), OK)
	await _heard("guest ended Enough")
	host.leave()
	equal([host.get_state(), guest.get_state()], [KeelMatch.STATE_ALONE, KeelMatch.STATE_ALONE])
	await _until(func() -> bool: return not server.get_connection_status())


func test_lockstep_over_websocket() -> void:
	var probe := TCPServer.new()
	probe.listen(0, LOOPBACK)
	var port := probe.get_local_port()
	probe.stop()
	var server := WebSocketMultiplayerPeer.new()
	var client := WebSocketMultiplayerPeer.new()
	if server.create_server(port, LOOPBACK) != OK:
		check(false, "listening")
		return
	client.create_client("ws://%s:%d" % [LOOPBACK, port])
	var host := _peer("host", {watch = true})
	var guest := _peer("guest")
	var noise := PackedInt64Array()
	for row: int in 40000:
		noise.append(hash(str(row)))
	_towns(host).write(&"gold", noise)
	host.host(server)
	guest.join(client)
	await _heard("guest joined")
	_world(guest).submit_command(1, [5])
	await _until(func() -> bool: return _towns(guest).get_int(1, &"gold") == noise[0] + 5)
	await _agree(host, guest)
	_runtime(host).stop()
	await _heard("host ended this world has been destroyed")
	await _heard("guest ended")


func test_a_match_shares_the_scenes_peer() -> void:
	var host := _peer("host")
	var guest := _peer("guest")
	var server := _enet_server()
	var peers := {host: server, guest: _enet_client(server.host.get_local_port())}
	for node: KeelMatch in peers:
		get_tree().set_multiplayer(SceneMultiplayer.new(), node.get_path())
		node.multiplayer.multiplayer_peer = peers[node]
	host.host(server)
	for attempt: int in 2:
		guest.join(peers[guest])
		await _heard("host player_joined 2")
		(guest.multiplayer as SceneMultiplayer).send_bytes([1, 2, 3], 1)
		_world(guest).submit_command(1, [5])
		await _until(func() -> bool: return _towns(guest).get_int(2, &"gold") == 5 + 5 * attempt)
		guest.leave()
	await _heard("host player_left 2")
	equal(host.multiplayer.get_peers().size(), 1)
	for node: KeelMatch in peers:
		var path := node.get_path()
		node.free()
		get_tree().set_multiplayer(null, path)


func test_mistakes() -> void:
	var node := _peer("host")
	var server := _enet_server()
	refused(node.host.bind(null), ERR_INVALID_PARAMETER, "a MultiplayerPeer is needed")
	refused(node.host.bind(ENetMultiplayerPeer.new()), ERR_INVALID_PARAMETER, "`create_server`")
	refused(node.join.bind(server), ERR_INVALID_PARAMETER, "must be a client")
	refused(node.kick.bind(2), ERR_UNAVAILABLE, "no match is going on")
	node.max_players = 65
	refused(node.host.bind(server), ERR_PARAMETER_RANGE_ERROR, "the limit is 64")
	var lost := KeelMatch.new()
	add_child(lost)
	refused(lost.host.bind(server), ERR_UNAVAILABLE, "set `runtime`")
	lost.runtime = _runtime(node)
	equal(lost.host(server), OK)
	refused(lost.host.bind(server), ERR_UNAVAILABLE, "going on already")
	lost.free()
	equal(server.get_connection_status(), MultiplayerPeer.CONNECTION_DISCONNECTED)


func _peer(title: String, properties: Dictionary = {}) -> KeelMatch:
	var node := KeelMatch.new()
	node.timeout = 600.0  # The frames come as fast as they can.
	for property: String in properties:
		node.set(property, properties[property])
	start_runtime([Bank], {auto_process = true}).add_child(node)
	for news: String in ["joined", "ended", "player_joined", "player_left", "refused", "desynced"]:
		node.connect(
			news,
			func(first: Variant = "", second: Variant = "", _third: Variant = "") -> void:
				_news.append("%s %s %s %s" % [title, news, first, second])
		)
	return node


func _runtime(node: KeelMatch) -> KeelRuntime:
	return node.get_parent()


func _world(node: KeelMatch) -> KeelWorld:
	return _runtime(node).world


func _towns(node: KeelMatch) -> KeelTable:
	return _world(node).find_part(&"towns")


func _enet_server() -> ENetMultiplayerPeer:
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip(LOOPBACK)
	server.create_server(0)
	return server


func _enet_client(port: int) -> ENetMultiplayerPeer:
	var client := ENetMultiplayerPeer.new()
	client.create_client(LOOPBACK, port)
	return client


func _until(condition: Callable) -> void:
	var deadline := Time.get_ticks_msec() + 20000
	while not condition.call() and Time.get_ticks_msec() < deadline:
		OS.delay_msec(1)
		await get_tree().process_frame
	check(Time.get_ticks_msec() < deadline, "waiting, with the news %s," % _news)


## Waits for a signal that begins so, and forgets it.
func _heard(start: String) -> void:
	await _until(
		func() -> bool:
			for index: int in _news.size():
				if _news[index].begins_with(start):
					_news.remove_at(index)
					return true
			return false
	)


func _agree(host: KeelMatch, guest: KeelMatch) -> void:
	_runtime(guest).paused = true
	await _until(
		func() -> bool:
			return _runtime(host).paused and _world(host).get_hash() == _world(guest).get_hash()
	)
