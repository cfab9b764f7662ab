extends Check
## The scripted five years that every host plays, with the mod on and a save and a load half way.

const LAST_TICK := 5 * Campaign.TICKS_A_YEAR
const SAVE := "user://scripted.save"
const ALDMARK := 1
const BRENNIA := 2
const FIRST_ARMY_OF_BRENNIA := 3


func _run() -> bool:
	expect(Mods.list().has("horse-lords"), "the mod is installed")
	var game := open_campaign(["horse-lords"])
	var march := Order.pack(FIRST_ARMY_OF_BRENNIA, game.map.get_country_capital(ALDMARK))
	game.world.submit_command(Order.Kind.CLAIM_COUNTRY, Order.pack(BRENNIA), 1, 1)
	game.world.submit_command(Order.Kind.MOVE_ARMY, march, 1, 500)
	game.world.submit_command(
		Order.Kind.DEVELOP_PROVINCE, Order.pack(game.map.get_country_capital(BRENNIA)), 1, 5000
	)
	game.world.advance(LAST_TICK >> 1)
	expect(game.world.save(SAVE) == OK, "the game saves")

	expect(
		game.open(["horse-lords"]) == OK and game.world.load(SAVE) == OK,
		"a new game loads the save"
	)
	game.world.advance(LAST_TICK - game.world.clock.tick)
	print(
		(
			"%s: %d conquests"
			% [game.world.clock.get_date(), (game.get_subsystem(Chronicle) as Chronicle).conquests]
		)
	)
	print("Final hash: ", Keel.format_hash(game.world.get_hash()))
	return true
