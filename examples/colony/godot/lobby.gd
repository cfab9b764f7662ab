extends HBoxContainer
## The address, and the buttons that host, join and leave a match.

const Link := preload("res://link.gd")

var address := LineEdit.new()
var port := SpinBox.new()

var _link: Link
var _leave := Button.new()


func _init(link: Link) -> void:
	_link = link
	address.text = "127.0.0.1"
	address.tooltip_text = "The host's address. To host for other machines, enter *."
	address.custom_minimum_size.x = 130
	port.max_value = 65535
	port.value = 21300
	port.tooltip_text = "The port"
	add_child(address)
	add_child(port)
	_add(Button.new(), "Host", _connect_by.bind(link.host_at))
	_add(Button.new(), "Join", _connect_by.bind(link.join_at))
	_add(_leave, "Leave", link.leave)


func _process(_delta: float) -> void:
	var is_alone := _link.get_state() == KeelMatch.STATE_ALONE
	for child: Control in get_children():
		child.visible = is_alone != (child == _leave)


func _add(button: Button, title: String, work: Callable) -> void:
	button.name = title
	button.text = title
	button.focus_mode = Control.FOCUS_NONE
	button.custom_minimum_size.x = 70
	button.pressed.connect(work)
	add_child(button)


func _connect_by(way: Callable) -> void:
	port.apply()
	get_viewport().gui_release_focus()
	way.call(address.text.strip_edges(), int(port.value))
