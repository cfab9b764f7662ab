extends Check
## The scripted three years that every host plays, with the mod on and a save and a load half way.

const LAST_TICK := 3 * Campaign.TICKS_A_YEAR
const SAVE := "user://scripted.save"


func _run() -> bool:
	expect(Mods.list().has("horse-lords"), "the mod is installed")
	var game := open_campaign(["horse-lords"])
	game.world.submit_action(&"Claim", [2], 1, 1)
	game.world.submit_action(&"Build", [626, &"Market"], 1, 500)
	game.world.submit_action(&"DeclareWar", [5], 1, 5000)
	game.world.submit_action(&"March", [3, 576], 1, 5001)
	game.world.advance(LAST_TICK >> 1)
	expect(game.world.save(SAVE) == OK, "the game saves")

	expect(
		game.open(["horse-lords"]) == OK and game.world.load(SAVE) == OK,
		"a new game loads the save"
	)
	game.world.advance(LAST_TICK - game.world.clock.tick)
	print("Final hash: ", Keel.format_hash(game.world.get_hash()))
	return true
