@tool
extends Resource

@export_custom(PROPERTY_HINT_NONE, "being:Unit") var unit: StringName = &"Dragons"
@export var motto: String
