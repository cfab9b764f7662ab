@tool
extends GraphEdit
## Draws a machine, and turns gestures into requests. It only writes the states' positions.

## An `index` of -1 stands for the state itself.
signal chosen(state: String, index: int)
## An `index` past the last asks for a new transition, and an empty `target` for a new state.
signal link_requested(source: String, index: int, target: String, place: Vector2)
signal state_requested(place: Vector2)
signal nest_requested(states: PackedStringArray, parent: String)
signal removal_requested(states: PackedStringArray)

const Layout := preload("layout.gd")
const Outline := preload("outline.gd")
const Route := preload("route.gd")
const StateNode := preload("state_node.gd")
const Widgets := preload("../widgets.gd")

## By state, and for `Outline.ANY`.
var nodes: Dictionary
## By parent state.
var frames: Dictionary
## By state, at an editor scale of 1. Those of states that are gone stay, for an undo.
var places: Dictionary
var _outline := Outline.new()
var _key: String
var _is_placed_by_hand := false
var _is_marking := false
var _stored := KeelSettings.create("KeelGraphs", {})


func _init() -> void:
	minimap_enabled = false
	show_arrange_button = false
	show_grid_buttons = false
	show_minimap_button = false
	snapping_enabled = false
	grid_pattern = GRID_PATTERN_DOTS
	Widgets.tool(get_menu_hbox(), "Arrange the states", &"GridLayout", arrange)
	connection_request.connect(_on_connection)
	connection_to_empty.connect(_on_connection_to_empty)
	popup_request.connect(func(at: Vector2) -> void: state_requested.emit(to_place(at)))
	graph_elements_linked_to_frame_request.connect(_on_dropped_in_frame)
	delete_nodes_request.connect(
		func(doomed: Array[StringName]) -> void: removal_requested.emit(_states_of(doomed))
	)
	node_selected.connect(_on_selected)
	end_node_move.connect(_on_moved)


## `key` names the machine among the stored positions.
func show_machine(outline: Outline, key: String) -> void:
	var is_another := key != _key
	if is_another:
		_key = key
		var stored: Variant = Widgets.quietly(func() -> Variant: return _stored.load())
		places = stored[key] if stored is Dictionary and stored.get(key) is Dictionary else {}
		_is_placed_by_hand = not places.is_empty()
	var before := _outline
	_outline = outline
	_make_nodes()
	for state in outline.names:
		if (
			not is_another
			and state in before.states
			and before.parent_of(state) != outline.parent_of(state)
		):
			_make_room(state)
	_place_nodes()
	_make_frames()
	for source: String in nodes:
		var targets := outline.targets_of(source)
		for index in targets.size():
			if targets[index]:
				connect_node(nodes[source].name, index, nodes[targets[index]].name, 0)
	if is_another:
		_fit_view()
	elif outline.names.size() > before.names.size():
		_reveal(outline.names[-1])


func mark_chosen(state: String, index: int) -> void:
	_is_marking = true
	# A state that the user has selected may be one of several.
	var is_selected: bool = index < 0 and state in nodes and nodes[state].selected
	for node: StateNode in nodes.values():
		if not is_selected:
			node.selected = index < 0 and node.state == state and state != Outline.ANY
		for row in node.rows.size():
			node.rows[row].set_pressed_no_signal(node.state == state and row == index)
	_is_marking = false


func mark_active(state: String) -> void:
	for node: StateNode in nodes.values():
		node.set_active(_outline.is_inside(state, node.state))


## Forgets the positions that were set by hand.
func arrange() -> void:
	places.clear()
	if _is_placed_by_hand:
		_stored.save({_key: {}})
	_is_placed_by_hand = false
	_place_nodes()
	_fit_view()


## From a point of this control to a value for `places`.
func to_place(point: Vector2) -> Vector2:
	return (point + scroll_offset) / zoom / Widgets.scale


## Stores the positions, unless they are all the layout's own.
func store_places() -> void:
	if _is_placed_by_hand:
		var current := {}
		for state: String in nodes:
			current[state] = places[state].round()
		_stored.save({_key: current})


func _make_nodes() -> void:
	clear_connections()
	for element: GraphElement in nodes.values() + frames.values():
		remove_child(element)
		element.queue_free()
	nodes.clear()
	frames.clear()
	for state: String in _outline.transitions:
		var node := StateNode.new()
		node.name = "State%d" % nodes.size()
		node.show_state(_outline, state)
		node.transition_chosen.connect(func(index: int) -> void: chosen.emit(state, index))
		nodes[state] = node
		add_child(node)


func _make_frames() -> void:
	for state in _outline.names:
		var parent := _outline.parent_of(state)
		if parent and parent not in frames:
			var frame := GraphFrame.new()
			frame.name = "Frame%d" % frames.size()
			frame.autoshrink_margin = roundi(22 * Widgets.scale)
			frame.tint_color_enabled = true
			frame.tint_color = Color(StateNode.color_of(_outline, parent), 0.12)
			frames[parent] = frame
			add_child(frame)
	for state in _outline.names:
		if state in frames:
			attach_graph_element_to_frame(nodes[state].name, frames[state].name)
		if _outline.parent_of(state):
			attach_graph_element_to_frame(
				frames.get(state, nodes[state]).name, frames[_outline.parent_of(state)].name
			)


## Keeps a frame from stretching over other states to reach a state that has changed its parent.
func _make_room(state: String) -> void:
	if not _is_placed_by_hand:
		places.clear()
	elif (
		_outline.parent_of(state).is_empty()
		or not _bounds(_outline.parent_of(state), state).grow(60).has_point(places[state])
	):
		for inner in _outline.names:
			if _outline.is_inside(inner, state):
				places.erase(inner)


func _size_of(state: String) -> Vector2:
	return nodes[state].get_combined_minimum_size() / Widgets.scale


## Around the placed states inside `outer`, or all of them, leaving out those inside `except`.
func _bounds(outer: String, except: String = "") -> Rect2:
	var bounds := Rect2()
	for state: String in nodes:
		var counts := (
			(outer.is_empty() or _outline.is_inside(state, outer))
			and not _outline.is_inside(state, except)
		)
		if counts and places.get(state) is Vector2:
			var own := Rect2(places[state], _size_of(state))
			bounds = bounds.merge(own) if bounds.has_area() else own
	return bounds


func _place_nodes() -> void:
	if places.is_empty() and not nodes.is_empty():
		var sizes := {}
		for state: String in nodes:
			sizes[state] = _size_of(state)
		places = Layout.new(_outline, sizes).arrange()
	for state: String in nodes:
		if places.get(state) is not Vector2:
			var others := _bounds(_outline.parent_of(state))
			places[state] = Vector2(others.position.x, others.end.y + Layout.GAP.y * 2)
		nodes[state].position_offset = places[state] * Widgets.scale


func _fit_view() -> void:
	if not is_inside_tree():
		return
	# The containers size this control, and it sizes its scroll bars, a frame later.
	await get_tree().process_frame
	var bounds := _bounds("").grow(Layout.FRAME.y + 10)
	var room := size / (bounds.size * Widgets.scale)
	zoom = clampf(minf(room.x, room.y), 0.5, 1.0)
	if is_inside_tree():
		await get_tree().process_frame
		scroll_offset = bounds.get_center() * Widgets.scale * zoom - size / 2


func _reveal(state: String) -> void:
	await get_tree().process_frame
	if state in nodes and not Rect2(Vector2.ZERO, size).encloses(nodes[state].get_rect()):
		scroll_offset = nodes[state].position_offset * zoom - size / 2


func _get_connection_line(from: Vector2, to: Vector2) -> PackedVector2Array:
	var boxes: Array[Rect2] = []
	var track := 0
	if to.x < from.x:
		for node: StateNode in nodes.values():
			boxes.append(Rect2(node.position_offset * zoom, node.size * zoom))
			if boxes[-1].grow(4).has_point(to):
				track = boxes.size()
	return Route.between(from, to, boxes, track, zoom * Widgets.scale)


func _state_of(element: StringName) -> String:
	var node := get_node(NodePath(element))
	return (node as StateNode).state if node is StateNode else frames.find_key(node)


func _states_of(elements: Array) -> PackedStringArray:
	var states: PackedStringArray = []
	for element: StringName in elements:
		var state := _state_of(element)
		if state and state not in states:
			states.append(state)
	return states


func _on_connection(from: StringName, port: int, to: StringName, _to_port: int) -> void:
	link_requested.emit(_state_of(from), port, _state_of(to), Vector2.ZERO)


func _on_connection_to_empty(from: StringName, port: int, at: Vector2) -> void:
	var target := ""
	for node: StateNode in nodes.values():
		if node.get_rect().has_point(at):
			# Anywhere on another state counts as its port.
			if node.state == Outline.ANY or node.name == from:
				return
			target = node.state
	link_requested.emit(_state_of(from), port, target, to_place(at))


func _on_dropped_in_frame(elements: Array, frame: StringName) -> void:
	nest_requested.emit(_states_of(elements), _state_of(frame))


func _on_selected(node: Node) -> void:
	if not _is_marking:
		chosen.emit(_state_of(node.name), -1)


func _on_moved() -> void:
	for state: String in nodes:
		places[state] = nodes[state].position_offset / Widgets.scale
	_is_placed_by_hand = true
	store_places()
