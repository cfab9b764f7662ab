@tool
extends VBoxContainer
## One agent of the machine, with a control for each input and the reasons for its next step.

## The name is empty while the machine has errors.
signal state_shown(state: String)

const Outline := preload("outline.gd")
const Widgets := preload("../widgets.gd")

const SECONDS_PER_STEP := 0.25

var step_button: Button
var run_button: Button
var reset_button: Button
## By signal, by formula, and by event.
var sliders: Dictionary
var formula_checks: Dictionary
var event_buttons: Dictionary
var reasons := RichTextLabel.new()
var state: String
var _title: Label
var _inputs := GridContainer.new()
var _formulas := VBoxContainer.new()
var _events := HFlowContainer.new()
var _timer := Timer.new()
var _population: KeelPopulation
var _agent: int
## By signal or formula. They outlast edits of the machine.
var _values: Dictionary


func _init() -> void:
	var bar := Widgets.row(self)
	_title = Widgets.heading(bar)
	run_button = Widgets.button(bar, "Run", &"Play", _follow_run_button)
	run_button.toggle_mode = true
	step_button = Widgets.button(bar, "Step", &"DebugNext", _step)
	reset_button = Widgets.tool(bar, "Back to the start", &"Reload", _reset)
	_inputs.columns = 3
	var scroll := ScrollContainer.new()
	var content := VBoxContainer.new()
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	Widgets.fill(self, scroll)
	Widgets.fill(scroll, content)
	content.add_child(_inputs)
	content.add_child(_formulas)
	content.add_child(_events)
	reasons.fit_content = true
	reasons.selection_enabled = true
	Widgets.fill(content, reasons)
	_timer.wait_time = SECONDS_PER_STEP
	_timer.timeout.connect(_step)
	add_child(_timer)
	visibility_changed.connect(_follow_run_button)


## The agent stays in its state if the machine still has that.
func show_machine(machine: KeelMachine, outline: Outline) -> void:
	Widgets.clear(_inputs)
	Widgets.clear(_formulas)
	Widgets.clear(_events)
	sliders.clear()
	formula_checks.clear()
	event_buttons.clear()
	_population = KeelPopulation.create(machine.with_formulas_as_signals()) if machine else null
	for button: Button in [run_button, step_button, reset_button]:
		button.disabled = machine == null
	if machine != null:
		for signal_name in machine.get_signal_names():
			_add_slider(signal_name, _thresholds(outline, signal_name))
		for formula in machine.get_formulas():
			_add_formula(formula)
		for event in machine.get_event_names():
			event_buttons[event] = Widgets.button(_events, event, &"Signal", _send.bind(event))
		_spawn()
		if machine.find_state(state) != 0:
			_population.set_state(state)
	_show_decision()


func forget() -> void:
	state = ""
	_values.clear()


func _thresholds(outline: Outline, signal_name: String) -> Array:
	var found: Array = [0.0, 1.0, _values.get(signal_name, 0.0)]
	for list: Array in outline.transitions.values():
		for transition: Dictionary in list:
			for condition: Dictionary in transition["all"] + transition["any"] + transition["none"]:
				if signal_name.nocasecmp_to(condition["signal"]) == 0:
					for value: float in [
						condition["value"],
						condition["exit_value"] if condition["exit_value"] else 0.0
					]:
						# Room to get past it, unless it is a share or a flag.
						var is_share: bool = (
							value >= 0
							and value <= 1
							and not (value == 1 and condition["op"] in [">", "<="])
						)
						found.append(value if is_share else value * 2)
					if condition["value"] == 0 and condition["op"] in ["<", ">="]:
						found.append(-1.0)
	return found


func _add_slider(signal_name: String, thresholds: Array) -> void:
	var slider := HSlider.new()
	var number := SpinBox.new()
	slider.min_value = floorf(thresholds.min())
	slider.max_value = ceilf(thresholds.max())
	slider.step = 0.01 if slider.max_value - slider.min_value <= 20 else 1.0
	slider.allow_greater = true
	slider.allow_lesser = true
	slider.value = _values.get(signal_name, 0.0)
	slider.size_flags_vertical = SIZE_SHRINK_CENTER
	Widgets.label(_inputs, signal_name)
	Widgets.fill(_inputs, slider)
	_inputs.add_child(number)
	slider.share(number)
	number.value_changed.emit(slider.value)
	slider.value_changed.connect(_set_signal.bind(signal_name))
	sliders[signal_name] = slider


## The preview has no rules to compute a formula, so the user says whether it is true.
func _add_formula(formula: String) -> void:
	if formula in sliders or formula in formula_checks:
		return
	var set_truth := func(is_true: bool) -> void: _set_signal(float(is_true), formula)
	var box := Widgets.check(_formulas, formula, set_truth)
	box.clip_text = true
	box.tooltip_text = formula
	box.set_pressed_no_signal(_values.get(formula, 0.0) != 0.0)
	formula_checks[formula] = box


func _spawn() -> void:
	_agent = _population.spawn()[0]
	for signal_name: String in sliders:
		_population.table.set_float(_agent, signal_name, sliders[signal_name].value)
	for formula: String in formula_checks:
		_population.table.set_float(_agent, formula, float(formula_checks[formula].button_pressed))


func _set_signal(value: float, signal_name: String) -> void:
	_values[signal_name] = value
	_population.table.set_float(_agent, signal_name, value)
	_show_decision()


func _send(event: String) -> void:
	_population.send_event(event)
	_step()


func _step() -> void:
	if _population != null:
		_population.step()
		_show_decision()


func _reset() -> void:
	_population.despawn(_agent)
	_spawn()
	_show_decision()


func _follow_run_button() -> void:
	if run_button.button_pressed and is_visible_in_tree():
		_timer.start()
	else:
		_timer.stop()


func _show_decision() -> void:
	reasons.clear()
	if _population == null:
		_title.text = "Preview"
		reasons.add_text("The machine runs here once it has no errors.")
		state_shown.emit("")
		return
	state = _population.get_state_name(_agent)
	_title.text = "In %s" % state
	var lines := _population.explain(_agent).split("\n").slice(1)
	reasons.add_text("The next step:" if lines else "No transition leaves this state.")
	for line in lines:
		var is_reason := line.begins_with("    ")
		var role := (
			"success"
			if line.ends_with(": taken")
			else "accent" if line.ends_with(": holds") else "font"
		)
		reasons.push_color(Widgets.faint() if is_reason else Widgets.color(role))
		reasons.add_text("\n" + line.trim_prefix("  ").replace(" -> ", " → "))
		reasons.pop()
	state_shown.emit(state)
