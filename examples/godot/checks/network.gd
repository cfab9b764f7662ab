extends Check
## Two processes on loopback. `network CASE` hosts, and starts `network CASE-guest PORT` once it has
## played a while.

const LOOPBACK := "127.0.0.1"
const SPEED := 400.0
const HEAD_START := 1000
const PLANTED_AT := 1500

var _game: Campaign
var _link := Lockstep.new()
## The hash of every tick that this process ran, kept apart from the comparison that `Lockstep`
## makes.
var _hashes := {}
var _guests_hashes := {}
var _conquerors := PackedInt64Array()
var _reports := PackedStringArray()
var _last_tick := Campaign.TICKS_A_YEAR


func _run() -> bool:
	var arguments := OS.get_cmdline_user_args()
	var case := arguments[1]
	Engine.max_fps = 120
	Mods.list()
	_game = open_campaign(["horse-lords"] if case == "wrong-mod-guest" else [])
	_game.tick_ended.connect(_on_tick_ended)
	_game.event_raised.connect(_on_event_raised)
	_link.name = "Lockstep"
	_link.campaign = _game
	_link.desynced.connect(func(_tick: int, report: String) -> void: _reports.append(report))
	add_child(_link)
	if case.begins_with("desync"):
		_last_tick = PLANTED_AT + 1500
	if case.ends_with("-guest"):
		expect(_link.join(LOOPBACK, arguments[2].to_int()) == OK, "the guest can connect")
		return (
			await _be_refused()
			if case == "wrong-mod-guest"
			else await _play_as_guest(case == "desync-guest")
		)
	return await _host(case)


func _on_tick_ended(world: KeelWorld, tick: int, world_hash: int) -> void:
	_hashes[tick] = world_hash
	if tick == _last_tick:
		world.clock.paused = true


func _host(case: String) -> bool:
	expect(_link.host(LOOPBACK, 0) == OK, "the host can listen")
	_link.order(Order.Kind.CLAIM_COUNTRY, 1)
	_game.world.advance(HEAD_START)
	# This order waits in the save that the guest joins from.
	_game.world.submit_command(
		Order.Kind.DEVELOP_PROVINCE,
		Order.pack(_game.map.get_country_capital(1)),
		1,
		HEAD_START + 300
	)
	# The game runs on, slowly, while the guest joins.
	_link.set_pace(0.2, false)
	var guest := start_another(["network", case + "-guest", str(_link.get_port())])
	if case == "wrong-mod":
		_link.guest_joined.connect(
			func(_player: int) -> void: expect(false, "the guest is kept out")
		)
	else:
		await _play_as_host(case == "desync")
	await until(func() -> bool: return not OS.is_process_running(guest))
	return true


func _play_as_host(is_planted: bool) -> void:
	await _link.guest_joined
	var first_shared := _game.world.clock.tick + 1
	await until(func() -> bool: return _game.country_of(2) != 0)
	_link.set_pace(SPEED, false)
	await _play()
	await until(func() -> bool: return not _guests_hashes.is_empty())
	var differing := range(first_shared, _last_tick + 1).filter(
		func(tick: int) -> bool: return _guests_hashes.get(tick) != _hashes[tick]
	)
	expect(
		first_shared > HEAD_START and not _guests_hashes.has(first_shared - 1),
		"the guest joined late"
	)
	if is_planted:
		# The guest skips from the planted tick to wherever the host had got to.
		expect(
			not differing.is_empty() and differing[0] == PLANTED_AT + 1,
			"the hashes part at the planted tick"
		)
		expect(differing.size() <= Lockstep.MOST_LEAD, "the games agree again after the report")
		expect(
			FileAccess.file_exists(Lockstep.REPORTS.path_join("guest.save")),
			"the guest's state is kept"
		)
	else:
		expect(
			differing.is_empty(),
			"every hash agrees, but these do not: %s" % [differing.slice(0, 5)]
		)
		for country: int in [1, 2]:
			expect(_game.player_of(country) == country, "player %d has a country" % country)
			expect(_conquerors.has(country), "player %d's orders took a province" % country)
	print("Host: ticks %d to %d compared, %d differ" % [first_shared, _last_tick, differing.size()])
	_expect_reports(is_planted)
	_dismiss.rpc()


func _play_as_guest(is_planted: bool) -> bool:
	await _link.joined
	if is_planted:
		_game.tick_ended.connect(_plant_desync)
	# Neither a country that is taken nor another's army obeys.
	_link.order(Order.Kind.CLAIM_COUNTRY, 1)
	var far_away := _game.map.get_country_capital(7)
	_link.order(Order.Kind.MOVE_ARMY, 2, far_away)
	_link.order(Order.Kind.CLAIM_COUNTRY, 2)
	await until(func() -> bool: return _game.country_of(_link.player) != 0)
	expect(_game.country_of(_link.player) == 2, "the guest rules the free country")
	expect(_game.armies.get_int(2, &"Goal") != far_away, "the host's army ignores the guest")
	await _play()
	_take_hashes.rpc_id(Lockstep.HOST_PEER, _hashes)
	_expect_reports(is_planted)
	await until(func() -> bool: return _link.role == Lockstep.Role.ALONE)
	return true


func _be_refused() -> bool:
	var reason: String = await _link.ended
	print("Guest: ", reason)
	expect(
		reason.contains("The host has no mods, and you have horse-lords"),
		"the refusal names the mods"
	)
	expect(
		_game.world.clock.tick == 0 and _link.role == Lockstep.Role.ALONE,
		"the guest's own game is untouched"
	)
	return true


## Keeps this player's armies busy to the last tick. The guest gives some of its orders in a pause.
func _play() -> void:
	var next_orders := 0
	while _game.world.clock.tick < _last_tick:
		if _game.world.clock.tick >= next_orders:
			next_orders = _game.world.clock.tick + 240
			var pauses := (
				_link.role == Lockstep.Role.GUEST
				and next_orders < _last_tick - 2 * Lockstep.MOST_LEAD
			)
			if pauses:
				_link.set_pace(SPEED, true)
			_give_orders(_game.country_of(_link.player))
			if pauses:
				_link.set_pace(SPEED, false)
		if _link.role == Lockstep.Role.HOST and not _reports.is_empty():
			_link.set_pace(SPEED, false)
		await get_tree().process_frame


func _give_orders(country: int) -> void:
	for army in _game.minds.get_agents_in(&"Plan"):
		if _game.armies.get_int(army, &"Country") != country:
			continue
		for province in (
			_game
			. map
			. find_range(_game.armies.get_int(army, &"Province"), INF, Campaign.BY_LAND)
			. provinces
		):
			if _game.map.get_province_owner(province) != country:
				_link.order(Order.Kind.MOVE_ARMY, army, province)
				break


## By the middle of the year, what an army did before its country was claimed is long over.
func _on_event_raised(_world: KeelWorld, event: KeelEvent) -> void:
	if event.kind == KeelEvent.OWNER_CHANGED and event.tick * 2 > Campaign.TICKS_A_YEAR:
		_conquerors.append(event.after)


## The classic mistake: a change to the state from outside a tick, on one machine.
func _plant_desync(_world: KeelWorld, tick: int, _hash: int) -> void:
	if tick == PLANTED_AT:
		_game.countries.set_int(5, &"Gold", 1234)


func _expect_reports(is_planted: bool) -> void:
	expect(
		_reports.size() == int(is_planted),
		"there are %d reports, not %s" % [int(is_planted), _reports]
	)
	for report in _reports:
		print(report)
		for part: String in ["Player 2", "tick %d" % (PLANTED_AT + 1), "gold", "1234"]:
			expect(report.containsn(part), "the report says `%s`" % part)


@rpc("any_peer", "reliable")
func _take_hashes(hashes: Dictionary) -> void:
	_guests_hashes = hashes


@rpc("authority", "reliable")
func _dismiss() -> void:
	_link.leave.call_deferred()
