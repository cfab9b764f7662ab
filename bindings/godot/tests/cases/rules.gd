extends Case
## A world that runs the rules in data/realm.


class Builder:
	extends KeelSubsystem

	var heard: Array[KeelEvent] = []

	func _init() -> void:
		subsystem_name = "Builder"
		subscriptions = [KeelEvent.kind_of(&"Built")]

	func _on_event(event: KeelEvent) -> void:
		heard.append(event)


class Nosy:
	extends Translation

	var towns: KeelTable

	func _get_message(message: StringName, _context: StringName) -> StringName:
		if message == &"Base: {value}" and towns != null:
			towns.add_row()
			towns = null
		return &""


var knowledge := KeelKnowledge.load("res://data/realm")
var market := knowledge.find_being(&"Market")
var runtime: KeelRuntime
var world: KeelWorld


func _ready() -> void:
	runtime = start_runtime([Builder], {"knowledge": knowledge, "start_date": "1444-11-11"})
	world = runtime.world


func test_a_cell_is_explained_and_the_world_rewinds() -> void:
	refused(world.explain_cell.bind("built"), ERR_UNAVAILABLE, "keeps no history")
	equal(world.get_history_start(), -1)
	world.keep_history(100)
	world.submit_action(&"Build", [1, market], 1)
	world.advance(24)
	var found := world.explain_cell("countries[c].gold", {"c": 1})
	equal([found.since, found.omitted, found.writes.size()], [0, 0, 2])
	var write: Dictionary = found.writes[1]
	equal([write.tick, write.kind, write.name, write.mod], [24, "rule", "Collect", "realm"])
	equal(write.after, world.query("countries[1].gold"))
	check(write.file.ends_with(".rules") and write.line > 0)
	world.rewind(23)
	equal([world.get_history_start(), world.query("tick")], [0, 23])
	equal(world.query("countries[1].gold"), write.before)


func test_a_fork_plays_ahead_and_ends_with_its_last_reference() -> void:
	refused(world.fork, ERR_UNAVAILABLE, "`Builder` takes part in ticks")
	world.adopt(&"ring", ring_map())
	var signalled: Array[StringName] = []
	runtime.rule_event.connect(
		func(_world: KeelWorld, event: StringName, _arguments: Dictionary) -> void:
			signalled.append(event)
	)
	var fork := world.fork(true)
	fork.submit_action(&"Build", [1, market], 1)
	fork.advance(30)
	equal([fork.query("built"), world.query("built"), signalled], [1, 0, []])
	var raised := fork.take_events()
	equal([raised.size(), raised[0].arguments.get("town")], [1, 1])
	check(fork.map != null and fork.map != world.map and fork.map == fork.find_part(&"ring"))
	world.submit_action(&"Build", [1, market], 1)
	world.advance(30)
	equal([fork.get_hash(), runtime.get_worlds().size()], [world.get_hash(), 1])
	var watcher: WeakRef = weakref(fork)
	fork = world.fork(true)
	equal(watcher.get_ref(), null)
	fork.destroy()
	equal([fork.is_alive(), world.is_alive()], [false, true])


func test_tables_are_listed_and_paged() -> void:
	var towns := world.list_tables().filter(func(it: Dictionary) -> bool: return it.name == "towns")
	equal(towns[0].rows, world.query("size(towns)"))
	var page := world.read_page(&"towns", "owner == countries[1]", "-tax", 0, 1)
	equal([page.matches, page.rows.size(), page.rows[0].id], [2, 1, 2])
	equal(world.read_page(&"towns").rows[0].cells.size(), towns[0].columns.size())
	refused(world.read_page.bind(&"towns", "", "", -1), ERR_INVALID_PARAMETER, "a first row")


func test_a_query_takes_and_gives_variants() -> void:
	equal(world.query("top(10, t in towns where t.owner == c: t.tax)", {"c": 1}), [2, 1])
	equal(world.query("countries[c].income", {&"c": 2}), 30.0)
	equal(world.query("a * b", {"a": 3, "b": 0.5}), 1.5)
	equal(world.query("a * b", {"a": 3, "b": 2}), 6)
	equal(world.query('"{é} of {towns[1].name}"', {"é": "龍"}), "龍 of Ash")
	equal(world.query("not yes", {"yes": true}), false)
	equal([world.query("towns[9]"), world.query("@Market")], [0, market])
	equal(world.query("kind == @Market", {"kind": &"market"}), true)
	equal(world.query("towns[1].owner == nobody", {"nobody": null}), false)
	var later: KeelDate = world.query("day + 3 days", {"day": world.clock.get_date()})
	equal(str(later), "14 November 1444 AD")
	var typed: Array[int] = [1, 2]
	for list: Variant in [[1, 2], typed, PackedInt32Array(typed), PackedInt64Array(typed)]:
		equal(world.query("sum(x in xs)", {"xs": list}), 3)
	equal(world.query("sum(x in xs)", {"xs": PackedFloat32Array([0.5, 1.0])}), 1.5)
	equal(world.query("xs", {"xs": PackedStringArray(["a", "b"])}), ["a", "b"])
	equal(world.query("stock", {"stock": {4: 1.5}}), {4: 1.5})
	equal(world.query_bits("[90000000.1]"), [KeelFixed.parse_bits("90000000.1")])


func test_a_bad_query_is_refused_with_its_cause() -> void:
	refused(world.query.bind("towns[1].taxx"), ERR_PARSE_ERROR, "taxx")
	refused(world.query.bind("x", {"x": Vector2.ONE}), ERR_INVALID_DATA, "the argument `x`")
	refused(world.query.bind("x", {"x": NAN}), ERR_PARAMETER_RANGE_ERROR, "fixed point")
	refused(world.query.bind("x", {1: 2}), ERR_INVALID_DATA, "an argument's name")
	var ring: Array = []
	ring.append(ring)
	refused(world.query.bind("x", {"x": ring}), ERR_PARAMETER_RANGE_ERROR, "nests")
	ring.clear()
	var plain := start_runtime().world
	check(world.has_rules() and not plain.has_rules())
	refused(plain.query.bind("1"), ERR_UNAVAILABLE, "has no rules")


func test_scripts_and_rules_share_the_tables() -> void:
	var towns: KeelTable = world.find_part(&"towns")
	towns.set_int(1, &"people", 500)
	equal(world.execute("towns[t].people += 100; return towns[t].tax", {"t": 1}), 6.0)
	equal(world.execute("countries[1].opinion[countries[2]] = -5"), null)
	equal(world.query("countries[1].opinion"), {2: -5})
	equal([towns.get_int(1, &"people"), towns.get_date(1, &"founded").year], [600, 1444])
	equal(world.read_floats(&"towns", &"tax"), [6.0, 20.0, 30.0])
	equal(world.read_floats(&"towns", &"people"), [600.0, 2000.0, 3000.0])
	equal(world.read_ints(&"towns", &"is_large"), [0, 1, 1])
	equal(world.read_bits(&"countries", &"income"), [26 << 32, 30 << 32])
	refused(world.read_ints.bind(&"towns", &"tax"), ERR_INVALID_DATA, "read_floats")
	refused(world.read_bits.bind(&"towns", &"people"), ERR_INVALID_DATA, "read_ints")
	refused(world.read_floats.bind(&"towns", &"taks"), ERR_DOES_NOT_EXIST, "taks")


func test_an_action_ends_in_an_event_or_a_refusal() -> void:
	var heard: Array = []
	runtime.rule_event.connect(
		func(from: KeelWorld, event: StringName, given: Dictionary) -> void:
			heard.append([event, given.town, given.kind, given.price, given.day.year])
			equal(from.query("built"), 1)
	)
	runtime.action_refused.connect(
		func(_from: KeelWorld, player: int, why: Dictionary) -> void:
			heard.append([player, why.action, why.text, why.sequence])
	)
	world.submit_action(&"Build", [1, &"Market"], 1)
	var second := world.submit_action(&"Build", [2, market], 1)
	equal(second.kind, KeelCommand.ACTION)
	equal(second.payload, world.encode_action(&"Build", PackedInt64Array([2, market])))
	world.advance()
	equal(heard[0], [&"Built", 1, market, 50.0, 1444])
	equal(heard.slice(1), [[1, "Build", "You need 50 gold", second.sequence]])
	var subscribed: KeelEvent = runtime.get_subsystem(Builder).heard[0]
	equal([subscribed.name, subscribed.arguments.kind], [&"Built", market])
	refused(world.submit_action.bind(&"Bild"), ERR_DOES_NOT_EXIST, "Build")
	refused(world.submit_action.bind(&"Build", [1]), ERR_INVALID_PARAMETER, "takes 2")
	refused(world.submit_action.bind(&"Build", 1), ERR_INVALID_DATA, "an Array")


func test_a_player_answers_a_choice() -> void:
	runtime.rule_event.connect(
		func(_from: KeelWorld, event: StringName, given: Dictionary) -> void:
			world.submit_action(event + ".Crush", [given.choice], 2)
	)
	world.execute("ask Revolt(towns[3]) of countries[2]")
	world.advance(3)
	equal(world.query("countries[2].gold"), 40.0)


func test_tooltips_are_dictionaries() -> void:
	var needs := world.explain_action(&"Build", [3, &"Market"], 1)
	equal([needs.allowed, needs.text, needs.requirements[1].met], [false, "Not your town", true])
	var preview := world.preview_action(&"Build", [1, &"Market"], 1)
	equal(
		[preview.allowed, preview.changes[0].name, preview.changes[0].after], [true, "gold", 10.0]
	)
	equal(world.preview("towns[t].people += 1", {"t": 2}).changes[0].after, 2001)
	equal([world.query("countries[1].gold"), world.query("towns[2].people")], [60.0, 2000])
	world.execute("apply @Feast to towns[1] for 2 days")
	var tax := world.explain_stat(&"towns", 1, &"tax")
	equal([tax.value, tax.base, tax.max, tax.modifiers[0].until.day], [5.0, 10.0, null, 13])
	var why := world.explain_rule(&"Collect", 1)
	equal([why.fires, why.conditions[0]["values"]], [true, {"gold": 60.0}])
	var mind := world.explain_machine(&"folk", 1, &"brain")
	equal(
		[mind.state, mind.transitions[0].target, mind.transitions[0].fires], ["Rest", "Seek", false]
	)
	refused(world.explain_stat.bind(&"towns", 9, &"tax"), ERR_DOES_NOT_EXIST, "no row 9")


func test_texts_follow_the_locale() -> void:
	var plain := Translation.new()
	plain.locale = "de"
	plain.add_message("You need {kind.Cost} gold", "Du brauchst {kind.Cost} Gold")
	plain.add_message("Base: {value}", "Grundwert: {value}")
	plain.add_message("tax", "Steuer")
	var refusals: Array = []
	runtime.action_refused.connect(
		func(_from: KeelWorld, _player: int, why: Dictionary) -> void: refusals.append(why.text)
	)
	var locale := TranslationServer.get_locale()
	TranslationServer.add_translation(plain)
	TranslationServer.set_locale("de")
	equal(world.explain_stat(&"towns", 1, &"tax").text, "Steuer: 10\nGrundwert: 10")
	world.set_translations({&"Tax": "Zoll"})
	world.reload(KeelKnowledge.load("res://data/realm"))
	equal(world.explain_stat(&"towns", 1, &"tax").text, "Zoll: 10\nGrundwert: 10")
	world.execute("countries[1].gold = 0")
	world.submit_action(&"Build", [1, &"Market"], 1)
	world.advance()
	equal(refusals, ["Du brauchst 50 Gold"])
	TranslationServer.set_locale(locale)
	equal(world.explain_stat(&"towns", 1, &"tax").text, "Zoll: 10\nBase: 10")
	TranslationServer.remove_translation(plain)
	refused(world.set_translations.bind({"tax": 1}), ERR_INVALID_DATA, "strings")


func test_a_translation_cannot_enter_the_locked_world() -> void:
	var nosy := Nosy.new()
	nosy.locale = TranslationServer.get_locale()
	nosy.towns = world.find_part(&"towns")
	TranslationServer.add_translation(nosy)
	expect("a Translation cannot use Keel")
	equal(world.explain_stat(&"towns", 1, &"tax").value, 10.0)
	TranslationServer.remove_translation(nosy)


func test_a_fault_is_logged_with_its_line_and_the_game_goes_on() -> void:
	world.execute("famine = true")
	expect("res://data/realm/realm.rules:47:")
	world.advance(2)
	equal([world.clock.tick, world.query("towns[2].people")], [2, 0])
	expect("formula:1:")
	equal(world.query("1 / n", {"n": 0}), 0.0)


func test_the_profile_counts_each_rule() -> void:
	world.time_rules(true)
	world.advance(48)
	var rules := world.get_rule_profile()
	var collect: Dictionary = rules[rules.map(_name_of).find("Collect")]
	equal([collect.runs, collect.rows, collect.line], [2, 4, 43])
	equal(collect.file, "res://data/realm/realm.rules")
	check(collect.nanoseconds > 0, "a time")


func test_rules_use_the_runtimes_map() -> void:
	var pipeline := KeelPipeline.new()
	var rules := "use map\nrule Grow every tick for provinces { development += 1 }"
	pipeline.add_file("Game", "grow.rules", rules.to_utf8_buffer())
	var map := ring_map()
	var before := map.get_province_development(9)
	var mapped := runtime.create_world("Mapped", {"knowledge": pipeline.build(), "map": map})
	mapped.advance(2)
	equal([mapped.query("size(provinces)"), map.get_province_development(9)], [5, before + 2])


func _name_of(rule: Dictionary) -> String:
	return rule.name


func test_a_held_table_follows_the_rules() -> void:
	var rules := "\nglobal { fallen: int }\nrule Found at start { spawn(towns); spawn(towns) }"
	rules += "\nrule Fall on remove for towns { fallen += id }"
	write_file("user://held_1.rules", "table towns { gold: int = 3; fame: int }" + rules)
	write_file("user://held_2.rules", "table towns { gold: fixed }" + rules)
	var own := start_runtime([], {"knowledge": KeelKnowledge.load("user://held_1.rules")}).world
	var held: KeelTable = own.find_part(&"towns")
	held.remove_rows(2)
	equal([own.query("fallen"), held.get_float(1, &"gold"), held.get_int(1, &"fame")], [2, 3.0, 0])
	own.reload(KeelKnowledge.load("user://held_2.rules"), true)
	held.set_float(1, &"gold", 1.5)
	equal([own.query("towns[1].gold"), held.get_column_names().size()], [1.5, 1])
	refused(held.get_int.bind(1, &"fame"), ERR_DOES_NOT_EXIST, "`fame`")
