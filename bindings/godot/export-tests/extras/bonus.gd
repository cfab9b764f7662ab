extends Node


func _ready() -> void:
	KeelKnowledge.load("res://d/bonus")
