@tool
extends EditorDebuggerPlugin
## Gives each of the debugger's sessions a tab, and passes it the game's messages.

signal place_chosen(file: String, line: int)

const Tab := preload("tab.gd")

## By the session's id.
var tabs := {}


func _has_capture(capture: String) -> bool:
	return capture == "keel"


func _capture(message: String, data: Array, session_id: int) -> bool:
	var tab: Tab = tabs[session_id]
	if message == "keel:hello":
		tab.begin_game()
	else:
		tab.show_answer(data[0])
	return true


func _setup_session(session_id: int) -> void:
	var session := get_session(session_id)
	var tab := Tab.new()
	tabs[session_id] = tab
	tab.asked.connect(_send.bind(session_id))
	tab.place_chosen.connect(place_chosen.emit)
	session.breaked.connect(tab.set_stopped.bind(true).unbind(1))
	session.continued.connect(tab.set_stopped.bind(false))
	session.stopped.connect(tab.end_game)
	session.add_session_tab(tab)


func _send(request: Dictionary, session_id: int) -> void:
	var session := get_session(session_id)
	if session.is_active():
		session.send_message("keel:ask", [request])
