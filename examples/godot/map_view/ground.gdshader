// The land's terrain, blurred so that one runs into the next. Drawn once.
shader_type canvas_item;
render_mode blend_disabled;

#include "provinces.gdshaderinc"

const int SAMPLES = 48;
const float RADIUS = 17.0;

void fragment() {
	vec2 point = UV * vec2(textureSize(ids, 0));
	vec4 sum = vec4(0.0);
	float total = 0.0001;
	for (int index = 0; index < SAMPLES; index++) {
		vec2 offset = spiral(index, SAMPLES);
		int province = province_at(point + offset * RADIUS);
		float weight = look_up(province, OWNER).a < 1.0 ? 1.05 - length(offset) : 0.0;
		sum += look_up(province, TERRAIN) * weight;
		total += weight;
	}
	COLOR = sum / total;
}
