class_name Paths
extends RefCounted

const ROOT := "res://d"
const GLOBAL := "res://d/global_constant"
const UNUSED := "res://d/unused_constant"
const NAMED := {"game": ROOT + "/chosen_key", "cheats": ROOT + "/other_key"}


static func of_campaign() -> String:
	return ROOT.path_join("returned")
