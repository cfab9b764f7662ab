extends Case

var knowledge := KeelKnowledge.load("res://data/base")
var heard: Array[String] = []


func test_a_population_steps_and_reports() -> void:
	var machine := KeelMachine.from_knowledge(knowledge, &"Guard")
	var crowd := KeelPopulation.create(machine)
	equal(crowd.spawn(3), [1, 2, 3])
	crowd.table.write(&"Threat", PackedFloat32Array([0, 1, 1]))
	crowd.set_viable(&"Chase", false, 3)
	check("Chase" in crowd.explain(2))
	crowd.step()
	var changes := crowd.get_changes()
	equal(changes.agents, [2])
	equal(changes.from_states, [machine.get_start_state()])
	equal(changes.to_states, [machine.find_state(&"Chase")])
	var left := machine.get_exited_states(&"Idle", &"Chase", changes.transitions[0])
	equal([left.size(), changes.transitions[0] > 0], [2, true])
	equal(crowd.get_agents_in(&"Calm"), [1, 3])
	crowd.table.fill(&"Threat", 0)
	crowd.send_event(&"Lost", [2])
	crowd.despawn(3)
	crowd.step(100)
	equal([crowd.get_state_name(1), crowd.get_state_name(2)], [&"Patrol", &"Idle"])
	equal(crowd.reload(knowledge), 0)
	refused(crowd.send_event.bind(&"Lots"), ERR_DOES_NOT_EXIST, "Lots")
	refused(
		func() -> Variant: return KeelPopulation.create([machine, null]),
		ERR_INVALID_DATA,
		"KeelMachine"
	)


func test_a_machine_names_the_exits_and_entries_of_a_change() -> void:
	var machine := KeelMachine.from_knowledge(knowledge, &"Guard")
	var left := Array(machine.get_exited_states(&"Idle", &"Chase"))
	equal(left.map(machine.get_state_name), [&"Idle", &"Calm"])
	equal(Array(machine.get_entered_states(0, &"Idle")), [left[1], left[0]])
	equal([machine.get_initial_state(&"Calm"), machine.has_history(&"Calm")], [left[0], false])
	refused(machine.get_exited_states.bind(1, 1, 99), ERR_DOES_NOT_EXIST, "transition 99")


func test_the_node_signals_exits_and_entries_in_order() -> void:
	var brain := _brain(KeelStateMachine.STEP_MANUAL)
	brain.set_signal_value(&"Threat", true)
	brain.step()
	equal(" ".join(heard), "+Calm +Idle >Idle -Idle -Calm +Chase Idle>Chase")
	equal([brain.get_state_name(), brain.get_signal_value(&"Threat")], [&"Chase", 1.0])


func test_a_handler_may_change_the_state() -> void:
	var brain := _brain(KeelStateMachine.STEP_MANUAL)
	brain.step()
	heard.clear()
	brain.state_exited.connect(brain.set_state.bind(&"Patrol").unbind(1), CONNECT_ONE_SHOT)
	brain.set_state(&"Chase")
	equal(" ".join(heard), "-Idle -Calm +Chase Idle>Chase -Chase +Calm +Patrol Chase>Patrol")


func test_an_endless_chain_of_handlers_is_cut() -> void:
	var brain := _brain(KeelStateMachine.STEP_MANUAL)
	brain.state_changed.connect(brain.set_state.bind(&"Chase").unbind(2))
	expect("1000 times")
	equal(brain.step(), OK)


func test_a_handler_may_free_the_character() -> void:
	var brain := _brain(KeelStateMachine.STEP_MANUAL)
	var character := Node.new()
	add_child(character)
	brain.reparent(character)
	brain.state_entered.connect(func(_state: StringName) -> void: character.queue_free())
	brain.step()
	await frames(2)
	check(not is_instance_valid(brain))


func test_the_node_counts_milliseconds_by_itself() -> void:
	var brain := _brain(KeelStateMachine.STEP_IDLE)
	brain.timer_unit = KeelStateMachine.TIMER_MILLISECONDS
	await frames(4)
	equal(brain.get_state_name(), &"Idle")
	await frames(4)
	equal(brain.get_state_name(), &"Patrol")


func test_a_machine_runs_to_completion_and_has_keys_of_its_own() -> void:
	var idle := {"Clip": {"Loops": 2}, "transitions": [{"targetState": "Draw", "event": "Press"}]}
	var states := {
		"Idle": idle,
		"Draw": {"Speed": 0.5, "transitions": [{"targetState": "Shoot", "event": "Release"}]},
		"Shoot": {"transitions": [{"targetState": "Idle", "after": 30}]},
	}
	var group := {"runToCompletion": true, "defaultState": "Idle", "states": states}
	DirAccess.make_dir_recursive_absolute("user://archer")
	var file := FileAccess.open("user://archer/a.json", FileAccess.WRITE)
	file.store_string(JSON.stringify({"Guard": {"$Brain": {"StateGroup": group}}}))
	file.close()
	var brain := _brain(KeelStateMachine.STEP_MANUAL)
	brain.sources = ["user://archer"]
	brain.send_event(&"Press")
	brain.send_event(&"Release")
	brain.step(30)
	var moves := heard.filter(func(it: String) -> bool: return ">" in it)
	equal(moves, [">Idle", "Idle>Draw", "Draw>Shoot", "Shoot>Idle"])
	equal(brain.get_state_value("clip"), {"Loops": 2})
	equal([brain.get_state_value("Speed", 1), brain.get_state_value("Speed", 1, &"Draw")], [1, 0.5])
	var machine := brain.get_machine()
	equal(machine.get_state_value(KeelKnowledge.load("user://archer"), &"Draw", "Speed"), 0.5)
	check(machine.runs_to_completion())


func test_a_formula_needs_rules_or_a_signal() -> void:
	var states := {"Idle": {"transitions": [{"targetState": "Eat", "when": "a > b"}]}, "Eat": {}}
	var pipeline := KeelPipeline.new()
	var group := {"defaultState": "Idle", "states": states}
	pipeline.add_data("data", {"Ox": {"$Brain": {"StateGroup": group}}})
	var machine := KeelMachine.from_knowledge(pipeline.build(), &"Ox")
	equal(machine.get_formulas(), ["a > b"])
	var create := func() -> Variant: return KeelPopulation.create(machine)
	refused(create, ERR_INVALID_PARAMETER, "only rules")
	var herd := KeelPopulation.create(machine.with_formulas_as_signals())
	herd.spawn(2)
	herd.table.write(&"a > b", [0, 1])
	herd.step()
	equal(herd.get_agents_in(&"Eat"), [2])


func test_the_node_finds_a_runtimes_knowledge() -> void:
	start_runtime([], {"sources": PackedStringArray(["res://data/base"])})
	var brain := KeelStateMachine.new()
	brain.being = &"Guard"
	add_child(brain)
	check(brain.is_in_state(&"Calm"))


func test_a_node_that_cannot_run_says_so_once() -> void:
	var brain := _brain(KeelStateMachine.STEP_IDLE)
	brain.being = &"Gaurd"
	expect("did you mean `Guard`")
	await frames(3)
	equal(heard, [])


func test_a_node_waits_for_a_runtime_that_starts_late() -> void:
	var sources := PackedStringArray(["res://data/base"])
	var runtime := start_runtime([], {"sources": sources, "autostart": false})
	var brain := _brain(KeelStateMachine.STEP_IDLE)
	brain.sources = []
	expect("no KeelRuntime has knowledge")
	await frames(3)
	runtime.start()
	await frames(2)
	equal(heard, ["+Calm", "+Idle", ">Idle"])


func _brain(stepping: KeelStateMachine.Stepping) -> KeelStateMachine:
	var brain := KeelStateMachine.new()
	brain.sources = ["res://data/base"]
	brain.being = &"Guard"
	brain.stepping = stepping
	brain.state_entered.connect(func(state: StringName) -> void: heard.append("+" + state))
	brain.state_exited.connect(func(state: StringName) -> void: heard.append("-" + state))
	brain.state_changed.connect(
		func(from: String, to: String) -> void: heard.append(from + ">" + to)
	)
	add_child(brain)
	return brain


func test_changes_that_are_kept_stay_as_they_were() -> void:
	var crowd := KeelPopulation.create(KeelMachine.from_knowledge(knowledge, &"Guard"))
	crowd.spawn(2)
	crowd.table.write(&"Threat", [1, 0])
	crowd.step()
	var kept := crowd.get_changes()
	crowd.table.write(&"Threat", [1, 1])
	crowd.step()
	equal([crowd.get_changes().agents.has(2), Array(kept.agents)], [true, [1]])
