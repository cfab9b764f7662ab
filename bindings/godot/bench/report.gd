extends RefCounted
## Prints figures, and each goal beside its result.


## Keel's microseconds beside a peer's. A goal of 0 is none.
static func race(title: String, keel: float, peer: float, goal: int) -> void:
	var line := "  %-58s %8.1f us, %8.1f us: %5.1f times" % [title, keel, peer, peer / keel]
	print(line + (_verdict("at least %d" % goal, peer / keel >= goal) if goal > 0 else ""))


static func at_most(title: String, value: float, goal: float) -> void:
	print("  %-58s %8.2f%s" % [title, value, _verdict("at most %s" % goal, value <= goal)])


static func _verdict(goal: String, is_met: bool) -> String:
	return " (goal: %s)  %s" % [goal, "met" if is_met else "MISSED"]
