extends SceneTree
## Prints what the extension offers to scripts, one `API` line for each class and member.
##
## An `ALSO` line is a narrower promise that the same member keeps: a method without its last
## optional arguments, or a property that is only read. Names that start with `_` are internal, but
## for the methods that a script overrides.

## The nodes that Keel makes for itself, which the engine lists although no script can name them.
const HIDDEN: Array[String] = ["KeelDriver", "KeelExportHook", "KeelExportPlugin"]


func _initialize() -> void:
	for type: String in ClassDB.get_class_list():
		if type.begins_with("Keel") and type not in HIDDEN:
			_list_class(type)
	print("DONE")
	quit()


func _list_class(type: String) -> void:
	print("API %s extends %s" % [type, ClassDB.get_parent_class(type)])
	var sample: Object = ClassDB.instantiate(type) if ClassDB.can_instantiate(type) else null
	if sample != null:
		print("API %s func new()" % type)
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		var group := ClassDB.class_get_integer_constant_enum(type, constant, true)
		var value := ClassDB.class_get_integer_constant(type, constant)
		print("API %s const %s = %d (%s)" % [type, constant, value, group if group else &"int"])
	for signal_info in ClassDB.class_get_signal_list(type, true):
		var arguments := ", ".join(signal_info.args.map(_declare))
		print("API %s signal %s(%s)" % [type, signal_info.name, arguments])
	for property in ClassDB.class_get_property_list(type, true):
		if not property.usage & PROPERTY_USAGE_GROUP:
			_list_property(type, property, sample)
	for method in ClassDB.class_get_method_list(type, true):
		if method.flags & METHOD_FLAG_VIRTUAL or not method.name.begins_with("_"):
			_list_method(type, method)
	if sample is Node:
		sample.free()


func _list_property(type: String, property: Dictionary, sample: Object) -> void:
	var line := "%s var %s" % [type, _declare(property)]
	if not ClassDB.class_has_method(type, "set_" + property.name, true):
		print("API ", line, " (read)")
		return
	print("ALSO ", line, " (read)")
	if sample != null:
		line += " = " + _spell(sample.get(property.name))
	if property.usage & PROPERTY_USAGE_EDITOR:
		print("API ", line, " (exported)")
	print("ALSO " if property.usage & PROPERTY_USAGE_EDITOR else "API ", line)


func _list_method(type: String, method: Dictionary) -> void:
	var arguments: Array = method.args.map(_declare)
	var needed: int = arguments.size() - method.default_args.size()
	for index in range(needed, arguments.size()):
		arguments[index] += " = " + _spell(method.default_args[index - needed])
	var kind := "func"
	if method.flags & METHOD_FLAG_STATIC:
		kind = "static func"
	elif method.flags & METHOD_FLAG_VIRTUAL:
		kind = "virtual func"
	for count in range(needed, arguments.size() + 1):
		var given := ", ".join(arguments.slice(0, count))
		var line := "%s %s %s(%s) -> " % [type, kind, method.name, given]
		print("API " if count == arguments.size() else "ALSO ", line, _type_of(method.return))


func _declare(value: Dictionary) -> String:
	return "%s: %s" % [value.name, _type_of(value)]


func _type_of(value: Dictionary) -> String:
	if value.type == TYPE_NIL:
		return "Variant" if value.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if value.type == TYPE_ARRAY and value.hint_string:
		return "Array[%s]" % value.hint_string.get_slice(":", value.hint_string.count(":"))
	return value.class_name if value.class_name else type_string(value.type)


## The same in every version of Godot, which `var_to_str` is not.
func _spell(value: Variant) -> String:
	match typeof(value):
		TYPE_NIL, TYPE_OBJECT, TYPE_CALLABLE:
			return "set" if value else "null"
		TYPE_FLOAT:
			return "%.3f" % value
		TYPE_STRING, TYPE_STRING_NAME:
			return '"%s"' % value
		TYPE_VECTOR2:
			return "(%.3f, %.3f)" % [value.x, value.y]
		TYPE_COLOR:
			return "#" + value.to_html()
	return JSON.stringify(value) if value is Dictionary else str(value)
