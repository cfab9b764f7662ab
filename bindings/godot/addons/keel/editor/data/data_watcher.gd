@tool
extends RefCounted
## The project's data, built again when one of its files changes.
##
## It looks at the files itself, since the editor tells of none in a folder with a `.gdignore`.

signal changed

const Widgets := preload("../widgets.gd")

## Only links that go in a circle come near it.
const DEEPEST := 32

var data: _KeelProjectData
var sources: PackedStringArray
## The hash of each data file, by path.
var hashes: Dictionary
var _settings := _KeelProjectData.get_settings()
var _settings_hash: String
## By path: a file's time stamp, and its hash at that time.
var _known: Dictionary


static func complete(path: String) -> String:
	return "res://" + path if path.is_relative_path() else path


func poll() -> void:
	var settings_hash := _hash(_settings.get_path())
	var is_stale := data == null or settings_hash != _settings_hash
	if is_stale:
		_settings_hash = settings_hash
		var values: Variant = Widgets.quietly(func() -> Variant: return _settings.load())
		sources = PackedStringArray(values["sources"] if values else [])
	var found := {}
	for source in sources:
		if not source.is_empty():
			_gather(complete(source), 0, found)
	if is_stale or found != hashes:
		hashes = found
		data = _KeelProjectData.build()
		changed.emit()


func add_source(folder: String) -> Error:
	var values: Variant = _settings.load()
	if values == null:
		return Keel.get_last_error()
	var listed: Array = values["sources"]
	var source := folder.trim_prefix("res://").trim_suffix("/")
	return OK if source in listed else _settings.save({"sources": listed + [source]})


func _gather(path: String, depth: int, found: Dictionary) -> void:
	if not DirAccess.dir_exists_absolute(path):
		if depth == 0 or _KeelProjectData.looks_at(path.get_file()):
			found[path] = _hash(path)
	elif depth < DEEPEST:
		for entry in DirAccess.get_files_at(path) + DirAccess.get_directories_at(path):
			_gather(path.path_join(entry), depth + 1, found)


func _hash(path: String) -> String:
	if not FileAccess.file_exists(path):
		return ""
	var stamp := FileAccess.get_modified_time(path)
	if path in _known and _known[path][0] == stamp:
		return _known[path][1]
	var digest := FileAccess.get_md5(path)
	# Stamps count whole seconds, so a new file can change again under the same one.
	_known[path] = [stamp if Time.get_unix_time_from_system() - stamp > 2.0 else -1, digest]
	return digest
