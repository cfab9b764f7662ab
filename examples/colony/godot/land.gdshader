// Turns what is green to the season's color.
shader_type canvas_item;

// Its alpha says how far.
uniform vec4 foliage : source_color = vec4(0.0);

void fragment() {
	float greenness = smoothstep(0.02, 0.1, COLOR.g - max(COLOR.r, COLOR.b));
	COLOR.rgb = mix(COLOR.rgb, foliage.rgb * (0.3 + COLOR.g), greenness * foliage.a);
}
