extends Node

const PRELOADED := "res://d/preloaded_constant"

var folders: Array[String] = ["res://d/autoloaded"]
