@tool
extends Case
## What the editor shows of Keel's classes: warnings and icons in the scene dock, and help.

const ICONS := "res://addons/keel/icons/"
const SCENE := """[gd_scene format=3]
[ext_resource type="Script" path="res://addons/probe/barracks.gd" id="1"]
[node name="Sound" type="KeelRuntime"]
sources = PackedStringArray("res://data")
[node name="SoundBrain" type="KeelStateMachine" parent="."]
sources = PackedStringArray("res://data")
being = &"ArmyAI"
[node name="NoBeing" type="KeelStateMachine" parent="."]
[node name="Misspelt" type="KeelStateMachine" parent="."]
sources = PackedStringArray("res://data")
being = &"ArmyAl"
[node name="NoData" type="KeelRuntime" parent="."]
sources = PackedStringArray("res://nowhere")
[node name="NoDate" type="KeelRuntime" parent="."]
start_date = "1444-02-30"
[node name="NoMap" type="KeelRuntime" parent="."]
map_path = "res://data"
[node name="NoSubsystem" type="KeelRuntime" parent="."]
subsystems = Array[Script]([ExtResource("1")])
"""
const WARNINGS := {
	"NoBeing": "Set Being",
	"Misspelt": "did you mean `ArmyAI`",
	"NoData": "res://nowhere",
	"NoDate": "30",
	"NoMap": "provinces.png",
	"NoSubsystem": "does not extend KeelSubsystem",
}


func test_the_scene_dock_warns_and_has_icons() -> void:
	write_file("res://warned.tscn", SCENE)
	EditorInterface.open_scene_from_path("res://warned.tscn")
	await frames(5)
	var top := _find_row("Sound")
	equal([_warning(top), _warning(_find_row("SoundBrain"))], ["", ""])
	equal(top.get_icon(0).resource_path, ICONS + "runtime.svg")
	equal(_find_row("NoBeing").get_icon(0).resource_path, ICONS + "machine.svg")
	for node: String in WARNINGS:
		var warning := _warning(_find_row(node))
		check(WARNINGS[node] in warning, "`%s` in `%s`" % [WARNINGS[node], warning])
	var scene := EditorInterface.get_edited_scene_root()
	check(not scene.is_running(), "nothing runs in the editor")
	scene.get_node("NoDate").set("start_date", "1444-02-28")
	scene.get_node("Misspelt").set("being", &"ArmyAI")
	await get_tree().create_timer(1.0).timeout
	equal([_warning(_find_row("NoDate")), _warning(_find_row("Misspelt"))], ["", ""])
	DirAccess.remove_absolute("res://warned.tscn")


func test_every_icon_loads_and_has_a_class() -> void:
	var extension := ConfigFile.new()
	extension.load("res://addons/keel/keel.gdextension")
	for type in extension.get_section_keys("icons"):
		var path: String = "res://addons/keel/" + extension.get_value("icons", type)
		check(ClassDB.class_exists(type) and load(path) is Texture2D, "the icon of " + type)


func test_the_help_describes_every_member() -> void:
	var scripts := EditorInterface.get_script_editor()
	for type in ClassDB.get_class_list():
		if not type.begins_with("Keel") or ClassDB.class_get_method_list(type, true).is_empty():
			continue
		scripts.call("goto_help", "class_name:" + type)
		await frames(1)
		var page := scripts.find_child(type, true, false)
		var labels := page.find_children("*", "RichTextLabel", true, false)
		var text: String = labels[0].get_parsed_text()
		check(
			"Description" in text and "currently no description" not in text, "the help of " + type
		)
		if type == "KeelTable":
			check("32-bit integers." in text, "the help of an enum's constant")


func _find_row(node: String) -> TreeItem:
	var docks := EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)
	for tree: Tree in docks[0].find_children("*", "Tree", true, false):
		var row := tree.get_root() if tree.is_visible_in_tree() else null
		while row != null and row.get_text(0) != node:
			row = row.get_next_in_tree()
		if row != null:
			return row
	return null


## The tooltip of a row's warning sign, without the line breaks that the editor puts in.
func _warning(row: TreeItem) -> String:
	for button in row.get_button_count(0):
		var tooltip := row.get_button_tooltip_text(0, button)
		if "configuration warning" in tooltip:
			return " ".join(tooltip.replace("\n", " ").split(" ", false))
	return ""
