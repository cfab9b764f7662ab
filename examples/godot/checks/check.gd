class_name Check
extends Node
## A check of the game. It prints "Passed" and its name only if `_run` gets to its end with every
## expectation met.

const PATIENCE_SECONDS := 90.0

var _failed := false


func _ready() -> void:
	get_tree().create_timer(PATIENCE_SECONDS).timeout.connect(_give_up)
	@warning_ignore("redundant_await")
	var finished: bool = await _run()
	if finished and not _failed:
		print("Passed: ", " ".join(OS.get_cmdline_user_args().slice(0, 2)))
	get_tree().quit(0 if finished and not _failed else 1)


## Returns true at its end, which a script error keeps it from reaching.
func _run() -> bool:
	return false


func expect(holds: bool, what: String) -> void:
	if not holds:
		_failed = true
		push_error("Expected that %s." % what)


func until(condition: Callable) -> void:
	while not condition.call():
		await get_tree().process_frame


func open_campaign(mods: PackedStringArray) -> Campaign:
	var campaign: Campaign = (load("res://campaign/campaign.tscn") as PackedScene).instantiate()
	add_child(campaign)
	expect(campaign.open(mods) == OK, "the game opens")
	return campaign


## Runs another check in a process of its own, which writes to the same log. Returns its id.
func start_another(check: Array[String]) -> int:
	var project := ProjectSettings.globalize_path("res://")
	return OS.create_process(
		OS.get_executable_path(), ["--headless", "--path", project, "--"] + check
	)


func _give_up() -> void:
	push_error("The check took more than %d seconds." % PATIENCE_SECONDS)
	get_tree().quit(1)
