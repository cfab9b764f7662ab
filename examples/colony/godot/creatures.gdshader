// INSTANCE_CUSTOM holds the columns `picture`, `facing`, `hunger` and `load`.
shader_type canvas_item;

varying flat vec4 creature;

void vertex() {
	creature = INSTANCE_CUSTOM;
	// Those that share a tile stand a little apart, and those that walk hop.
	vec2 own = fract(float(INSTANCE_ID) * vec2(0.7549, 0.5698));
	VERTEX.x *= creature.y < 0.0 ? -1.0 : 1.0;
	VERTEX += (own - 0.5) * 20.0;
	VERTEX.y -= abs(creature.y * sin(TIME * 10.0 + own.x * 6.0)) * 2.5;
	UV.y = 1.0 - UV.y;
}

void fragment() {
	COLOR = texture(TEXTURE, vec2((UV.x + creature.x) / 3.0, UV.y));
	COLOR.rgb = mix(COLOR.rgb, vec3(0.35, 0.5, 0.95), smoothstep(85.0, 100.0, creature.z) * 0.55);
	if (creature.w >= 3.0 && distance(UV, vec2(0.4, 0.36)) < 0.13) {
		COLOR = vec4(0.85, 0.2, 0.28, 1.0);
	}
}
