extends Case

var towns := KeelTable.new()


func _init() -> void:
	towns.add_column(&"people", KeelTable.COLUMN_INT32)
	towns.add_column(&"tax", KeelTable.COLUMN_FIXED)
	towns.add_column(&"realm", KeelTable.COLUMN_ROW)
	towns.add_rows(3)
	towns.write(&"people", [120, 40, 900])


func test_rows_keep_their_ids() -> void:
	towns.remove_rows(1)
	equal([towns.add_row(), towns.has_row(1), towns.get_row_count()], [4, false, 3])
	equal(towns.get_rows(), [3, 2, 4])
	equal(towns.read_ints("PEOPLE"), [900, 40, 0])
	equal(towns.read_ints(&"people", PackedInt32Array([2])), [40])
	equal(towns.read_ints(&"people", []), [])
	equal(towns.get_column_names(), ["people", "tax", "realm"])
	equal(towns.get_column_type(&"tax"), KeelTable.COLUMN_FIXED)


func test_ids_can_be_filled_in() -> void:
	towns.add_column(&"kind", KeelTable.COLUMN_BEING)
	for column: StringName in [&"kind", &"realm"]:
		equal(towns.fill(column, 2), OK)
		refused(towns.fill.bind(column, &"people"), ERR_INVALID_DATA, "can be copied into it")
		equal(towns.read_ints(column), [2, 2, 2])


func test_operations_run_an_economy() -> void:
	var realms := KeelTable.new()
	realms.add_column(&"gold", KeelTable.COLUMN_FIXED)
	realms.add_rows(2)
	realms.write(&"gold", PackedFloat32Array([0.0625, 0.5]))
	towns.write(&"realm", [1, 2, 1])
	towns.gather(&"tax", &"realm", realms, &"gold")
	towns.compute(&"tax", &"tax", KeelTable.OP_MULTIPLY, "people")
	towns.clamp(&"tax", 0, 50.5)
	equal(towns.read_floats(&"tax"), [7.5, 20.0, 50.5])
	realms.sum_by(&"gold", towns, &"realm", &"tax")
	equal(realms.read_floats(&"gold"), [58.0, 20.0])
	towns.fill(&"people", 5)
	equal(towns.get_int(3, &"people"), 5)


func test_floats_carry_fixed_point_exactly_up_to_the_limit() -> void:
	var random := KeelRandom.create(1)
	var limit: int = KeelFixed.EXACT_LIMIT * KeelFixed.ONE_BITS
	for round_number: int in 200:
		var a := random.between(-limit, limit)
		var b := random.between(-KeelFixed.ONE_BITS, KeelFixed.ONE_BITS)
		towns.set_bits(1, &"tax", a)
		towns.set_float(
			2, &"tax", KeelFixed.mul(towns.get_float(1, &"tax"), KeelFixed.from_bits(b))
		)
		equal(towns.get_bits(2, &"tax"), KeelFixed.mul_bits(a, b))
	towns.write_bits(&"tax", [(1 << 62) + 1], 3)
	equal(towns.read_bits(&"tax", 3), [(1 << 62) + 1])


func test_fixed_point_rounds_down() -> void:
	equal(KeelFixed.to_bits(KeelFixed.div(1, 3)), 1431655765)
	equal(KeelFixed.to_bits(KeelFixed.div(-1, 3)), -1431655766)
	equal(KeelFixed.to_bits(0.1), KeelFixed.parse_bits("0.1"))
	equal([KeelFixed.sqrt(2.25), KeelFixed.mul_div(1e6, 1e6, 2e6)], [1.5, 5e5])
	refused(func() -> Variant: return KeelFixed.div(1.0, 0.0), ERR_INVALID_PARAMETER, "zero")
	refused(func() -> Variant: return KeelFixed.snap(NAN), ERR_PARAMETER_RANGE_ERROR, "NaN")


func test_the_generator_continues_from_its_state() -> void:
	var random := KeelRandom.create(-5)
	var copy := KeelRandom.new()
	copy.set_state(random.get_state())
	equal([copy.next(), copy.fraction()], [random.next(), random.fraction()])
	equal(copy.between_many(-9, 9, 2), [random.between(-9, 9), random.between(-9, 9)])
	refused(random.between_many.bind(1, 6, -1), ERR_PARAMETER_RANGE_ERROR, "not -1")
	refused(random.below.bind(0), ERR_INVALID_PARAMETER, "below 0")


func test_a_refused_write_changes_nothing() -> void:
	refused(
		towns.write.bind(&"people", [1, 2, 1 << 40]), ERR_PARAMETER_RANGE_ERROR, "1099511627776"
	)
	refused(towns.write.bind(&"people", [1.5, 2, 3]), ERR_INVALID_DATA, "people")
	refused(towns.write.bind(&"people", [1, "2", 3]), ERR_INVALID_DATA, "String")
	refused(towns.write.bind(&"peeple", [1, 2, 3]), ERR_DOES_NOT_EXIST, "did you mean")
	refused(towns.add_rows.bind(1 << 40), ERR_PARAMETER_RANGE_ERROR, "rows")
	refused(towns.add_column.bind(&"x", 99), ERR_INVALID_PARAMETER, "KeelTable.ColumnType")
	refused(towns.add_column.bind(&"tax", KeelTable.COLUMN_ROW), ERR_ALREADY_EXISTS, "tax")
	refused(towns.gather.bind(&"tax", &"realm", null, &"x"), ERR_INVALID_PARAMETER, "null")
	equal(towns.read_ints(&"people"), [120, 40, 900])
