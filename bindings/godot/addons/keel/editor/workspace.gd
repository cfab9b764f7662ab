@tool
extends VBoxContainer
## Keel's main screen: the data browser and the editors of machines and rules, above the problems.

const DataBrowser := preload("data/data_browser.gd")
const DataWatcher := preload("data/data_watcher.gd")
const MachineEditor := preload("machine/machine_editor.gd")
const RulesEditor := preload("rules/rules_editor.gd")
const SourceView := preload("data/source_view.gd")
const Widgets := preload("widgets.gd")

const POLL_SECONDS := 1.0

var watcher := DataWatcher.new()
var browser := DataBrowser.new()
var machines := MachineEditor.new()
var rules := RulesEditor.new()
var source_view := SourceView.new()
var problems := ItemList.new()
var tabs := TabBar.new()
var folder_dialog := FileDialog.new()
var summary: Label
var generate_button: Button
var _details := HSplitContainer.new()


func _init() -> void:
	size_flags_vertical = SIZE_EXPAND_FILL
	# Most text here is the game's own names.
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_add_toolbar()
	var split := VSplitContainer.new()
	var pages := MarginContainer.new()
	Widgets.fill(self, split)
	Widgets.fill(split, pages)
	split.add_child(_details)
	pages.add_child(browser)
	pages.add_child(machines)
	pages.add_child(rules)
	machines.hide()
	rules.hide()
	machines.screen = self
	Widgets.fill(_details, problems)
	Widgets.fill(_details, source_view)
	source_view.hide()
	problems.allow_reselect = true
	problems.item_selected.connect(_show_problem)
	source_view.visibility_changed.connect(_fit_details, CONNECT_DEFERRED)
	browser.place_chosen.connect(show_place)
	machines.built.connect(_show_build)
	rules.built.connect(_show_build)
	watcher.changed.connect(_show_page)
	visibility_changed.connect(poll)
	var timer := Timer.new()
	timer.wait_time = POLL_SECONDS
	timer.autostart = true
	timer.timeout.connect(poll)
	add_child(timer)


## Rebuilds if a file has changed. A hidden screen costs nothing.
func poll() -> void:
	if is_visible_in_tree():
		watcher.poll()


func show_place(file: String, line: int) -> void:
	var path := DataWatcher.complete(file)
	if rules.visible and open_rules(path, line):
		return
	var is_edited := machines.visible and machines.file != null and machines.file.get_path() == path
	source_view.show_line(
		path, line, machines.file.get_text() if is_edited else _KeelProjectData.read_text(path)
	)


## Shows a line in the editor of rules. Returns false for any other file.
func open_rules(path: String, line: int) -> bool:
	if path.get_extension().to_lower() != "rules" or not path.begins_with("res://"):
		return false
	source_view.hide()
	watcher.poll()
	tabs.current_tab = 2
	return rules.open(path, line)


func _add_toolbar() -> void:
	var bar := Widgets.row(self)
	tabs.clip_tabs = false
	tabs.add_tab("Data")
	tabs.add_tab("State machines")
	tabs.add_tab("Rules")
	tabs.tab_changed.connect(_show_page.unbind(1))
	bar.add_child(tabs)
	summary = Widgets.caption(bar)
	summary.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	Widgets.button(bar, "Add data folder", &"Folder", folder_dialog.popup_centered_ratio.bind(0.5))
	Widgets.button(bar, "Settings", &"Tools", _show_settings)
	generate_button = Widgets.button(bar, "Generate", &"Bake", _generate)
	generate_button.tooltip_text = "Runs the stale generators, as an export does."
	folder_dialog.file_mode = FileDialog.FILE_MODE_OPEN_DIR
	folder_dialog.dir_selected.connect(_add_source)
	add_child(folder_dialog)


func _show_page() -> void:
	browser.visible = tabs.current_tab == 0
	machines.visible = tabs.current_tab == 1
	rules.visible = tabs.current_tab == 2
	if watcher.data == null:
		return
	_show_build(watcher.data)
	if browser.visible:
		browser.show_data(watcher.data.knowledge, not watcher.sources.is_empty())
	elif machines.visible:
		machines.show_files(watcher.hashes)
	else:
		rules.show_files(watcher.hashes)
	if source_view.visible:
		show_place(source_view.path, source_view.line)


func _show_build(data: _KeelProjectData) -> void:
	_show_problems(data.diagnostics)
	var parts := PackedStringArray(
		["%d beings" % data.knowledge.get_being_count()] if data.knowledge else []
	)
	var count := problems.item_count
	parts.append("1 problem" if count == 1 else "%d problems" % count)
	summary.text = ", ".join(parts)


func _show_problems(diagnostics: Array[KeelDiagnostic]) -> void:
	problems.clear()
	for one in diagnostics:
		var is_error := one.severity == KeelDiagnostic.SEVERITY_ERROR
		var advice := " Did you mean `%s`?" % one.suggestion if one.suggestion else ""
		var text := "%s:%d  %s.%s" % [one.file.get_file(), one.line, one.message, advice]
		var index := problems.add_item(
			text, Widgets.icon(&"StatusError" if is_error else &"StatusWarning")
		)
		problems.set_item_tooltip(index, str(one))
		problems.set_item_metadata(index, one)
	_fit_details()


func _fit_details() -> void:
	problems.visible = problems.item_count > 0
	var rows := 9 if source_view.visible else mini(problems.item_count, 4)
	_details.custom_minimum_size.y = (rows * 24 + 12) * Widgets.scale
	_details.visible = problems.visible or source_view.visible


func _show_problem(index: int) -> void:
	var diagnostic: KeelDiagnostic = problems.get_item_metadata(index)
	show_place(diagnostic.file, diagnostic.line)


func _add_source(folder: String) -> void:
	if folder == "res://":
		summary.text = "Choose the folder that holds the data, and not the whole project"
	elif Widgets.quietly(watcher.add_source.bind(folder)) != OK:
		summary.text = Keel.get_last_error_message()
	watcher.poll()


func _show_settings() -> void:
	var settings := _KeelProjectData.get_settings()
	if not FileAccess.file_exists(settings.get_path()):
		settings.save(settings.load())
	show_place(settings.get_path(), 0)


func _generate() -> void:
	if not machines.save():
		summary.text = machines.status.text
		return
	if not rules.save():
		summary.text = rules.status.text
		return
	var generators := KeelGeneratorRunner.new()
	var outcome: Error = Widgets.quietly(func() -> Error: return generators.generate())
	var refusal := Keel.get_last_error_message()
	var changed := generators.get_changed_files()
	watcher.poll()
	if not generators.get_diagnostics().is_empty():
		_show_problems(generators.get_diagnostics())
	if outcome != OK:
		summary.text = refusal
	else:
		summary.text = "Wrote " + ", ".join(changed) if changed else "All is up to date"
