extends Case

const GOODS: Dictionary = {"Axe": {"$Item": {}}, "Bow": {"$Item": {}}, "Elf": {"$Folk": {}}}

var knowledge := KeelKnowledge.from_data(GOODS)
var world: KeelWorld
var lords := KeelTable.new()
var armies := KeelTable.new()


class Teller:
	extends KeelSubsystem

	var work: Callable

	func _init() -> void:
		subsystem_name = "Teller"

	func _on_tick(tick: int) -> void:
		work.call(tick)


func _ready() -> void:
	world = start_runtime([Teller], {"knowledge": knowledge}).world
	world.adopt(&"lords", lords)
	world.adopt(&"armies", armies)
	lords.add_rows(3)
	armies.add_rows(2)


func test_bools_and_dates_have_their_own_types() -> void:
	armies.add_column(&"paid", KeelTable.COLUMN_BOOL, {"first": true})
	armies.add_column(&"raised", KeelTable.COLUMN_DATE, {"first": "1444-11-11"})
	armies.set_bool(2, &"paid", false)
	armies.set_date(2, &"raised", armies.get_date(1, &"raised").add(1, KeelDate.UNIT_MONTH))
	equal([armies.get_bool(1, &"paid"), armies.get_bool(2, &"paid")], [true, false])
	equal(str(armies.get_date(2, &"raised")), "11 December 1444 AD")
	armies.write(&"paid", [false, true])
	equal(armies.read_ints(&"paid"), [0, 1])
	armies.fill(&"paid", true)
	equal(armies.read_ints(&"paid"), [1, 1])
	var leap := KeelCalendar.create_simplified().make_date(1444, 2, 30)
	refused(armies.set_date.bind(1, &"raised", leap), ERR_INVALID_PARAMETER, "30")
	refused(armies.get_bool.bind(1, &"raised"), ERR_INVALID_DATA, "raised")
	refused(armies.write.bind(&"paid", [true, "x"]), ERR_INVALID_DATA, "true or false")


func test_a_table_outside_a_world_keeps_the_calendar_of_its_dates() -> void:
	var table := KeelTable.new()
	table.add_column(&"born", KeelTable.COLUMN_DATE)
	table.add_column(&"arms", KeelTable.COLUMN_BEING)
	table.add_row()
	refused(table.set_date.bind(1, &"born", "1444-11-11"), ERR_INVALID_DATA, "KeelDate")
	refused(table.write.bind(&"arms", "Axe"), ERR_UNAVAILABLE, "knowledge")
	table.set_date(1, &"born", KeelCalendar.create_simplified().make_date(1444, 2, 30))
	equal(str(table.get_date(1, &"born")), "30 February 1444 AD")
	refused(world.adopt.bind(&"other", table), ERR_UNAVAILABLE, "another calendar")


func test_links_are_checked_cleared_and_cascade() -> void:
	armies.add_column(&"lord", KeelTable.COLUMN_LINK, {"target": lords, "cascade": true})
	armies.add_column(&"foe", KeelTable.COLUMN_LINK, {"target": lords})
	armies.add_column(&"arms", KeelTable.COLUMN_BEING, {"concept": &"Item", "first": &"Bow"})
	armies.write(&"lord", [1, 2])
	armies.fill(&"foe", 2)
	equal(armies.read_ints(&"foe"), [2, 2])
	refused(armies.set_int.bind(1, &"foe", 99999), ERR_DOES_NOT_EXIST, "99999")
	refused(armies.write.bind(&"arms", ["Axe", "Elf"]), ERR_INVALID_DATA, "Elf")
	lords.remove_rows(2)
	equal([armies.get_row_count(), armies.get_int(1, &"foe")], [1, 0])
	equal(armies.get_int(1, &"arms"), knowledge.find_being(&"Bow"))


func test_a_wrong_declaration_adds_nothing() -> void:
	var add := armies.add_column
	refused(add.bind(&"a", KeelTable.COLUMN_LINK), ERR_INVALID_PARAMETER, "`target`")
	refused(add.bind(&"a", KeelTable.COLUMN_LIST, {"item": 1}), ERR_INVALID_PARAMETER, "`items`")
	refused(add.bind(&"a", KeelTable.COLUMN_LIST, {"items": 1.5}), ERR_INVALID_DATA, "float")
	refused(add.bind(&"a", KeelTable.COLUMN_TEXT, {"first": 1}), ERR_INVALID_DATA, "string")
	var stray := {"target": KeelTable.new()}
	refused(add.bind(&"a", KeelTable.COLUMN_LINK, stray), ERR_UNAVAILABLE, "adopt")
	equal(armies.get_column_names(), [])


func test_text_lists_and_maps_are_strings_arrays_and_dictionaries() -> void:
	var axe := knowledge.find_being(&"Axe")
	var bag := {"keys": &"Item", "values": KeelTable.COLUMN_INT32, "first": {"Axe": 3}}
	lords.add_column(&"name", KeelTable.COLUMN_TEXT, {"first": "Nobody"})
	lords.add_column(&"friends", KeelTable.COLUMN_LIST, {"items": lords})
	lords.add_column(&"feasts", KeelTable.COLUMN_LIST, {"items": KeelTable.COLUMN_DATE})
	lords.add_column(&"bag", KeelTable.COLUMN_MAP, bag)
	lords.add_column(
		&"opinion", KeelTable.COLUMN_MAP, {"keys": lords, "values": KeelTable.COLUMN_FIXED}
	)
	lords.set_text(2, &"name", "龍")
	lords.set_list(1, &"friends", PackedInt64Array([3, 2, 3]))
	lords.append_items(1, &"friends", 1)
	lords.remove_items(1, &"friends", [3])
	lords.set_list(1, &"feasts", ["1444-11-11"])
	lords.add_to_entry(1, &"bag", &"Axe", 4)
	lords.set_entry(2, &"bag", axe, 0)
	lords.set_map(1, &"opinion", {3: 0.5, 2: -25})
	var friends: Array[int] = lords.get_list(1, &"friends")
	equal(friends, [2, 3, 1])
	equal([lords.get_text(1, &"name"), lords.get_text(2, &"name")], ["Nobody", "龍"])
	equal(lords.get_list(1, &"feasts")[0].year, 1444)
	equal([lords.get_map(1, &"bag"), lords.get_map(2, &"bag")], [{axe: 7}, {}])
	equal([lords.get_entry(1, &"opinion", 2), lords.get_entry(2, &"opinion", 1)], [-25.0, 0.0])
	refused(lords.set_list.bind(1, &"friends", [1, 9]), ERR_DOES_NOT_EXIST, "9")
	refused(lords.get_list.bind(1, &"bag"), ERR_INVALID_DATA, "bag")
	refused(lords.get_entry.bind(1, &"opinion", []), ERR_INVALID_DATA, "key")

	var later := start_runtime([], {"knowledge": knowledge}).world
	var loaded := KeelTable.new()
	later.adopt(&"lords", loaded)
	loaded.add_column(&"title", KeelTable.COLUMN_TEXT, {"former_names": ["name"]})
	equal(later.load(world.save_to_bytes(), true), OK)
	loaded.remove_rows(3)
	equal([loaded.get_text(2, &"title"), loaded.get_map(1, &"opinion")], ["龍", {2: -25.0}])


func test_a_maps_tables_know_the_world() -> void:
	var map := ring_map()
	world.adopt(&"map", map)
	map.province_table.add_column(&"goods", KeelTable.COLUMN_LIST, {"items": &"Item"})
	armies.add_column(&"route", KeelTable.COLUMN_LIST, {"items": map.province_table})
	armies.set_list(1, &"route", map.find_path(1, 4).provinces)
	equal(map.province_table.set_list(9, &"goods", PackedStringArray(["Bow"])), OK)
	equal(armies.get_list(1, &"route"), [1, 2, 4])


func test_bulk_calls_pass_over_rows_that_are_gone_only_when_asked() -> void:
	var rows := [3, 9, 1]
	lords.add_column(&"men", KeelTable.COLUMN_INT32)
	lords.add_column(&"name", KeelTable.COLUMN_TEXT)
	refused(lords.fill_rows.bind(&"men", 5, rows), ERR_DOES_NOT_EXIST, "9")
	lords.write(&"men", [1, 2, 3], rows, true)
	equal(lords.read_ints(&"men", rows, true), [1, 0, 3])
	lords.fill_rows(&"men", 5, rows, true)
	equal(lords.read_floats(&"men"), [5.0, 0.0, 5.0])
	lords.fill(&"name", "men")
	lords.fill_rows(&"name", "x", rows, true)
	equal([lords.get_text(1, &"name"), lords.get_text(2, &"name")], ["x", "men"])
	lords.remove_rows(rows, true)
	equal(lords.get_rows(), [2])


func test_changes_follow_writes_removals_and_rollbacks() -> void:
	lords.add_column(&"men", KeelTable.COLUMN_INT32)
	var changes := lords.get_changes(&"men")
	equal([changes.everything, changes.changed.size()], [true, 3])
	world.take_snapshot()
	lords.write(&"men", [0, 0, 7])
	lords.remove_rows(1)
	changes = lords.get_changes(&"men", changes.revision)
	equal([changes.everything, Array(changes.changed), Array(changes.removed)], [false, [3], [1]])
	world.restore_snapshot()
	equal(lords.get_changes(&"men", changes.revision).changed, [1, 3])


func test_a_view_never_shows_half_a_tick() -> void:
	armies.add_column(&"gold", KeelTable.COLUMN_INT64)
	world.adopt(&"map", ring_map())
	var view := world.create_view()
	var seen: KeelTable = view.find_part(&"armies")
	var story: Array = []
	var teller: Teller = world.get_subsystem(Teller)
	teller.work = func(tick: int) -> void:
		armies.set_int(1, &"gold", tick)
		view.update()
		story.append([view.get_tick()] + Array(seen.read_ints(&"gold")))
		armies.set_int(2, &"gold", tick)
	world.advance(3)
	equal(story, [[0, 0, 0], [1, 1, 1], [2, 2, 2]])
	equal(view.find_part(&"map").find_path(1, 4).provinces, [1, 2, 4])
	check(view.find_part(&"nothing") == null)
	refused(seen.set_int.bind(1, &"gold", 1), ERR_UNAVAILABLE, "view")
	seen = world.create_view().find_part(&"armies")
	equal(seen.read_ints(&"gold"), [3, 3])
	world.destroy()
	refused(view.update, ERR_UNAVAILABLE, "destroyed")
