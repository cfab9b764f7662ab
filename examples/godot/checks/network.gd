extends Check
## Four processes over ENet on loopback. `network host` plays a while, and starts the guests as
## `network PART PORT`: a `stayer` that goes out of step, a `leaver` that drops out and comes back,
## and an `outsider` with another mod.

const LOOPBACK := "127.0.0.1"
const SPEED := 10.0
const HEAD_START := 1000
## The ticks that each stage of the game lasts at least.
const STAGE := 200
const LAST_HASH := "user://last-hash-%d"

var _game: Campaign
var _link := Link.new()
var _news := PackedStringArray()


func _run() -> bool:
	var arguments := OS.get_cmdline_user_args()
	Engine.max_fps = 60
	Mods.list()
	_game = open_campaign(["horse-lords"] if arguments[1] == "outsider" else [])
	_link.runtime = _game
	_link.timeout = PATIENCE_SECONDS
	add_child(_link)
	match arguments[1]:
		"host":
			await _host()
		"outsider":
			await _be_refused(arguments[2].to_int())
		_:
			await _play_as_guest(arguments[1] == "leaver", arguments[2].to_int())
	return true


func _host() -> void:
	_link.player_joined.connect(func(who: int) -> void: _news.append("+%d" % who))
	_link.player_left.connect(func(who: int, _reason: String) -> void: _news.append("-%d" % who))
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip(LOOPBACK)
	expect(server.create_server(0) == OK and _link.host(server) == OK, "the host can listen")
	var port := str(server.host.get_local_port())
	_link.act(&"Claim", [1])
	_game.world.advance(HEAD_START)
	_link.set_pace(SPEED, false)

	# This process and the stayer each warn of the desync.
	printerr("EXPECT: was out of step\nEXPECT: was out of step")
	var guests: Array[int] = [start_another(["network", "stayer", port])]
	var desync: Array = await _link.desynced
	var report: String = desync[2]
	expect(desync[0] == 2 and report.containsn("development"), "the report names it: " + report)
	guests.append(start_another(["network", "leaver", port]))
	guests.append(start_another(["network", "outsider", port]))
	await _link.refused
	await until(func() -> bool: return _news.size() == 4)
	expect(" ".join(_news) == "+2 +3 -3 +3", "player 3 leaves and is back")
	await _play()
	expect(_game.player_of(2) == 2 and _game.player_of(3) == 3, "the guests' orders were obeyed")

	# Each guest leaves once it has applied an order of its own in the pause.
	_link.set_pace(SPEED, true)
	await until(func() -> bool: return not guests.any(OS.is_process_running))
	for player: int in [2, 3]:
		var theirs := FileAccess.get_file_as_string(LAST_HASH % player)
		expect(theirs == str(_game.world.get_hash()), "player %d has the host's hash" % player)


func _play_as_guest(leaves: bool, port: int) -> void:
	await _join(port)
	var player := _link.player
	expect(_game.world.clock.tick >= HEAD_START, "the guest has joined late")
	_link.act(&"Claim", [player])
	await _play()
	if leaves:
		_link.leave()
		_game.world.advance(5 * STAGE)
		await get_tree().create_timer(0.5).timeout
		await _join(port)
	else:
		# The classic mistake: a change to the state from outside a tick, on one machine.
		_game.map.set_province_development(_game.map.get_country_capital(5), 77)
	await until(func() -> bool: return _game.paused)
	_link.act(&"Claim", [player])
	var waiting := _game.world.get_waiting_command_count()
	await until(func() -> bool: return _game.world.get_waiting_command_count() < waiting)
	expect(_link.player == player and _game.country_of(player) == player, "the country is kept")
	FileAccess.open(LAST_HASH % player, FileAccess.WRITE).store_string(str(_game.world.get_hash()))
	_link.leave()


func _be_refused(port: int) -> void:
	_game.paused = true
	expect(_link.join_at(LOOPBACK, port) == OK, "the guest can connect")
	var reason: String = await _link.ended
	expect(reason.containsn("only the guest has mod `horse"), "the reason names it: " + reason)
	expect(_game.world.clock.tick == 0, "the guest's own game is untouched")


func _join(port: int) -> void:
	expect(_link.join_at(LOOPBACK, port) == OK, "the guest can connect")
	await _link.joined


## Gives an order, and lets a stage go by.
func _play() -> void:
	_link.act(&"Build", [_game.map.get_country_capital(_link.own_player), &"Market"])
	var end := _game.world.clock.tick + STAGE
	await until(func() -> bool: return _game.world.clock.tick >= end)
