// What lies around each point. Drawn again when a border moves.
// Red: the share nearby with another owner. Green: the share nearby that is land. Blue: the same, from further off.
shader_type canvas_item;

#include "provinces.gdshaderinc"

const int SAMPLES = 40;
const float NEAR = 20.0;
const float FAR = 75.0;

void fragment() {
	vec2 point = UV * vec2(textureSize(ids, 0));
	float own = look_up(province_at(point), OWNER).a;
	vec3 sum = vec3(0.0);
	float total = 0.0;
	for (int index = 0; index < SAMPLES; index++) {
		vec2 offset = spiral(index, SAMPLES);
		float weight = 1.05 - length(offset);
		float near = look_up(province_at(point + offset * NEAR), OWNER).a;
		float far = look_up(province_at(point + offset * FAR), OWNER).a;
		sum += vec3(float(near != own), float(near < 1.0), float(far < 1.0)) * weight;
		total += weight;
	}
	COLOR = vec4(sum / total, 1.0);
}
