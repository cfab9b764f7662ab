class_name Mods
extends RefCounted
## The player's mods: a folder each, under `user://`.

const INSTALLED := "user://mods"
const BUNDLED := "res://mods"


## Lists the mods, after installing those that come with the game.
static func list() -> PackedStringArray:
	for mod in DirAccess.get_directories_at(BUNDLED):
		DirAccess.make_dir_recursive_absolute(INSTALLED.path_join(mod))
		for file in DirAccess.get_files_at(BUNDLED.path_join(mod)):
			_install(mod.path_join(file))
	return DirAccess.get_directories_at(INSTALLED)


## A file that is there already stays, since the player may have edited it.
static func _install(file: String) -> void:
	if FileAccess.file_exists(INSTALLED.path_join(file)):
		return
	var copy := FileAccess.open(INSTALLED.path_join(file), FileAccess.WRITE)
	if copy == null:
		push_error("Cannot install %s: %s." % [file, error_string(FileAccess.get_open_error())])
	else:
		copy.store_buffer(FileAccess.get_file_as_bytes(BUNDLED.path_join(file)))


static func describe(mods: PackedStringArray) -> String:
	return "no mods" if mods.is_empty() else ", ".join(mods)
