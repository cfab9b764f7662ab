extends Check
## Three processes on loopback. `party host` starts `party stayer PORT`, and once that plays,
## `party leaver PORT`, who drops out, plays on alone and joins again.

const LOOPBACK := "127.0.0.1"
const SPEED := 40.0
## The ticks that each stage of the game lasts at least.
const STAGE := 300

var _game: Campaign
var _link := Lockstep.new()
## The hash of every tick that this process ran in the shared game.
var _hashes := {}
var _guests_hashes := {}
var _comings_and_goings := PackedStringArray()


func _run() -> bool:
	var arguments := OS.get_cmdline_user_args()
	Engine.max_fps = 120
	_game = open_campaign([])
	_game.tick_ended.connect(_on_tick_ended)
	_link.name = "Lockstep"
	_link.campaign = _game
	_link.desynced.connect(func(_tick: int, report: String) -> void: expect(false, report))
	add_child(_link)
	if arguments[1] == "host":
		return await _host()
	await _join(arguments[2].to_int())
	var player := _link.player
	_link.order(Order.Kind.CLAIM_COUNTRY, player)
	await _play()
	if arguments[1] == "leaver":
		await _leave_and_return(arguments[2].to_int())
	await until(_link_is_over)
	expect(_link.player == player and _game.country_of(player) == player, "the country is kept")
	return true


func _on_tick_ended(_world: KeelWorld, tick: int, world_hash: int) -> void:
	if _link.role != Lockstep.Role.ALONE:
		_hashes[tick] = world_hash


func _link_is_over() -> bool:
	return _link.role == Lockstep.Role.ALONE


func _host() -> bool:
	_link.guest_joined.connect(func(who: int) -> void: _comings_and_goings.append("+%d" % who))
	_link.guest_left.connect(func(who: int) -> void: _comings_and_goings.append("-%d" % who))
	expect(_link.host(LOOPBACK, 0) == OK, "the host can listen")
	_link.order(Order.Kind.CLAIM_COUNTRY, 1)
	_link.set_pace(SPEED, false)
	var guests: Array[int] = [start_another(["party", "stayer", str(_link.get_port())])]
	await _link.guest_joined
	guests.append(start_another(["party", "leaver", str(_link.get_port())]))
	await until(func() -> bool: return _comings_and_goings.size() == 4)
	expect(" ".join(_comings_and_goings) == "+2 +3 -3 +3", "player 3 leaves and is back")
	var rejoined := _game.world.clock.tick
	await _play()
	_link.set_pace(SPEED, true)
	await get_tree().process_frame
	var last := _game.world.clock.tick
	_ask_for_hashes.rpc(last)
	await until(func() -> bool: return _guests_hashes.size() == 2)
	for player: int in [2, 3]:
		var theirs: Dictionary = _guests_hashes[player]
		var agrees := func(tick: int) -> bool: return theirs.get(tick) == _hashes[tick]
		expect(theirs.keys().all(agrees), "player %d has the host's hashes" % player)
		expect(range(rejoined + 1, last + 1).all(agrees), "player %d ran the last ticks" % player)
		expect(theirs.has(rejoined) == (player == 2), "only player 3 missed ticks")
		expect(_game.player_of(player) == player, "player %d's order was obeyed" % player)
		print("Host: %d ticks compared with player %d" % [theirs.size(), player])
	_link.leave()
	await until(func() -> bool: return not guests.any(OS.is_process_running))
	return true


func _join(port: int) -> void:
	expect(_link.join(LOOPBACK, port) == OK, "the guest can connect")
	await _link.joined


## Gives an order, which every other process must get too, and lets a stage go by.
func _play() -> void:
	_link.order(Order.Kind.DEVELOP_PROVINCE, _game.map.get_country_capital(_link.player))
	var end := _game.world.clock.tick + STAGE
	await until(func() -> bool: return _game.world.clock.tick >= end or _link_is_over())


func _leave_and_return(port: int) -> void:
	_link.leave()
	# Its own game now parts from the shared one, and runs ahead of it.
	_link.order(Order.Kind.DEVELOP_PROVINCE, _game.map.get_country_capital(_link.player))
	_game.world.advance(10 * STAGE)
	await get_tree().create_timer(0.5).timeout
	await _join(port)
	_link.order(Order.Kind.DEVELOP_PROVINCE, _game.map.get_country_capital(_link.player))


@rpc("authority", "reliable")
func _ask_for_hashes(last: int) -> void:
	await until(func() -> bool: return _game.world.clock.tick >= last)
	_take_hashes.rpc_id(Lockstep.HOST_PEER, _link.player, _hashes)


@rpc("any_peer", "reliable")
func _take_hashes(player: int, hashes: Dictionary) -> void:
	_guests_hashes[player] = hashes
