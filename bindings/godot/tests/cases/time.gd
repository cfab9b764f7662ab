extends Case


func test_dates() -> void:
	var calendar := KeelCalendar.new()
	var date := calendar.parse_date("31 January 1444")
	equal(str(date.add(1, KeelDate.UNIT_MONTH)), "28 February 1444 AD")
	equal(date.until(calendar.make_date(1445, 1, 31), KeelDate.UNIT_DAY), 365)
	equal(calendar.date_from_hours(date.to_hours() + 5).hour, 5)
	equal(calendar.clamp_date(0, 2, 1 << 40).format("{day} {eraYear} {era}"), "28 1 BC")
	var simple := KeelCalendar.create_simplified().make_date(1444, 2, 30)
	equal(simple.get_calendar().get_days_per_year(), 360)
	refused(calendar.make_date.bind(1444, 2, 30), ERR_INVALID_PARAMETER, "30")


func test_a_clock_alone_signals_its_ticks() -> void:
	var clock := KeelClock.create({"start_date": "1444-12-31 22:00", "speed": 1.0 / 3.0})
	var heard: Array[String] = []
	clock.year_started.connect(func(date: KeelDate) -> void: heard.append(str(date.year)))
	clock.tick_ended.connect(func(tick: int) -> void: heard.append(str(tick)))
	equal([clock.get_ticks_per_hour(), clock.get_ticks_per_second()], [1, 24.0])
	equal(clock.feed(0.375), 3)
	equal(heard, ["1", "1445", "2", "3"])
	clock.limit = 5
	equal(clock.advance(10), 2)


func test_a_handler_may_pause_but_not_run_the_clock() -> void:
	var clock := KeelClock.create()
	clock.day_started.connect(_on_day.bind(weakref(clock)))
	equal(clock.feed(5.0), 24)


func test_bad_settings_are_refused() -> void:
	refused(
		func() -> Variant: return KeelClock.create({"sped": 2}),
		ERR_INVALID_PARAMETER,
		"did you mean `speed`"
	)
	refused(func() -> Variant: return KeelClock.create({"paused": 1}), ERR_INVALID_DATA, "a bool")
	var clock := KeelClock.create()
	refused(clock.feed.bind(-1.0), ERR_INVALID_PARAMETER, "delta")
	refused(clock.set.bind(&"speed", NAN), ERR_INVALID_PARAMETER, "NaN")
	equal(clock.speed, 1.0)


func _on_day(_date: KeelDate, reference: WeakRef) -> void:
	var clock: KeelClock = reference.get_ref()
	refused(clock.advance.bind(1), ERR_BUSY, "already")
	clock.paused = true
