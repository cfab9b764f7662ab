@tool
class_name RosterGenerator
extends KeelGenerator
## Lists the beings in a text file.


static func describe_settings() -> KeelSettings:
	var options := {"location": KeelSettings.LOCATION_ASSET, "delivered": true}
	return KeelSettings.create("Roster", {"heading": "Beings", "tint": Color.WHITE}, options)


func _init() -> void:
	generator_name = "Roster"
	after = ["Keel"]
	settings = describe_settings()


func _generate(values: Variant, metadata: Dictionary) -> bool:
	var beings: Array = metadata["Keel"]["beings"]
	write("res://generated/roster.txt", "%s: %s" % [values["heading"], ", ".join(beings)])
	publish({"count": beings.size()})
	return true
