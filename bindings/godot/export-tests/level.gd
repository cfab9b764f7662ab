extends Node

@export var folder: String
@export var notes: String
@export var sources: PackedStringArray


func _ready() -> void:
	KeelKnowledge.load(folder)
