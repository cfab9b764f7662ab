// The whole map from its id image: sea, relief, countries, borders and highlights.
shader_type canvas_item;

#include "provinces.gdshaderinc"

uniform sampler2D ground : filter_linear;
uniform sampler2D distances : filter_linear;
uniform sampler2D ridges : filter_linear_mipmap, repeat_enable;
uniform sampler2D clouds : filter_linear_mipmap, repeat_enable;
// 1 shows the countries, and 0 the terrain.
uniform float political = 1.0;
// Columns of the palette, or -1.
uniform int selected = -1;
uniform int hovered = -1;

const vec3 INK = vec3(0.11, 0.09, 0.09);
const vec3 GOLD = vec3(1.0, 0.93, 0.66);

varying vec2 point;

// The province at a point, and shares of the pixels around it.
struct Spot {
	int province;
	float same_province;
	float same_owner;
	float water;
	float in_range;
	float selected;
};

vec3 row_at(vec2 at) {
	return vec3(ivec3(province_at(at - vec2(1.0, 0.0)), province_at(at), province_at(at + vec2(1.0, 0.0))));
}

vec3 owners_of(vec3 row) {
	return vec3(look_up(int(row.x), OWNER).a, look_up(int(row.y), OWNER).a, look_up(int(row.z), OWNER).a);
}

vec3 ranges_of(vec3 row) {
	return vec3(look_up(int(row.x), RANGE).r, look_up(int(row.y), RANGE).r, look_up(int(row.z), RANGE).r);
}

// The weight of the values that are `wanted`.
float share(mat3 values, mat3 weights, float wanted) {
	return dot(vec3(equal(values[0], vec3(wanted))), weights[0])
			+ dot(vec3(equal(values[1], vec3(wanted))), weights[1])
			+ dot(vec3(equal(values[2], vec3(wanted))), weights[2]);
}

vec3 spline(float off) {
	return vec3(0.5 * (0.5 - off) * (0.5 - off), 0.75 - off * off, 0.5 * (0.5 + off) * (0.5 + off));
}

// The nine nearest pixels vote with spline weights, which rounds their staircase into curves at any zoom.
Spot survey(vec2 at) {
	vec2 off = fract(at) - 0.5;
	mat3 weights = outerProduct(spline(off.x), spline(off.y));
	mat3 provinces = mat3(row_at(at - vec2(0.0, 1.0)), row_at(at), row_at(at + vec2(0.0, 1.0)));
	vec3 rivals = vec3(provinces[1].y, off.x < 0.0 ? provinces[1].x : provinces[1].z,
			off.y < 0.0 ? provinces[0].y : provinces[2].y);
	vec3 votes = vec3(share(provinces, weights, rivals.x), share(provinces, weights, rivals.y),
			share(provinces, weights, rivals.z));
	float most = max(votes.x, max(votes.y, votes.z));
	int province = int(most == votes.x ? rivals.x : (most == votes.y ? rivals.y : rivals.z));

	mat3 owners = mat3(owners_of(provinces[0]), owners_of(provinces[1]), owners_of(provinces[2]));
	mat3 ranges = mat3(ranges_of(provinces[0]), ranges_of(provinces[1]), ranges_of(provinces[2]));
	return Spot(province, most, share(owners, weights, look_up(province, OWNER).a), share(owners, weights, 1.0),
			share(ranges, weights, 1.0), share(provinces, weights, float(selected)));
}

// Covers a line so many screen pixels wide, where a share passes one half.
float line(float part, float width, float pixel) {
	float margin = min(abs(part * 2.0 - 1.0), 1.0);
	float away = margin / 1.5 + 0.83 * pow(margin, 10.0);
	float half_width = width * 0.5 * pixel;
	return 1.0 - smoothstep(min(half_width - 0.6 * pixel, 0.9), min(half_width + 0.6 * pixel, 1.45), away);
}

vec3 sea(vec2 at, vec3 around, float cloud, float grain, float pixel) {
	float shelf = smoothstep(0.0, 0.62, around.b + (cloud - 0.5) * 0.22 * smoothstep(0.0, 0.1, around.b));
	vec3 colour = mix(vec3(0.09, 0.2, 0.31), vec3(0.17, 0.39, 0.5), shelf);
	colour = mix(colour, vec3(0.42, 0.64, 0.66), smoothstep(0.0, 0.6, around.g) * 0.75);
	colour *= 0.9 + 0.14 * cloud + 0.06 * grain;
	vec2 to_grid = abs(fract(at / 180.0) - 0.5) * 180.0 / pixel;
	return colour + 0.035 * (1.0 - smoothstep(0.0, 1.2, min(to_grid.x, to_grid.y)));
}

vec3 land(vec4 terrain, vec4 owner, float frontier, float cloud, float grain, vec2 slope) {
	float rugged = terrain.a;
	float brightness = dot(terrain.rgb, vec3(0.3, 0.59, 0.11));
	float wooded = smoothstep(0.05, 0.16, terrain.g - terrain.r);
	float light = dot(slope, vec2(-0.7, 0.7)) * (0.1 + 1.25 * rugged * (1.0 - 0.5 * wooded));
	vec3 natural = mix(terrain.rgb, terrain.rgb * vec3(1.08, 1.02, 0.93), smoothstep(0.35, 0.7, cloud));
	natural = mix(natural, vec3(0.93), smoothstep(0.75, 1.15, rugged + (grain - 0.5) * 0.7));

	vec3 paper = mix(vec3(0.87, 0.82, 0.69), natural, 0.42);
	vec3 painted = mix(owner.rgb, vec3(0.96, 0.92, 0.82), 0.27) * (0.62 + 0.55 * brightness);
	float is_owned = float(owner.a > 0.0);
	vec3 colour = mix(natural, mix(paper, painted, 0.8 * is_owned), political);
	colour = mix(colour, owner.rgb * 0.84, frontier * is_owned * 0.8);
	return colour * (1.0 + light + (cloud - 0.5) * 0.1 + (grain - 0.5) * (0.06 + 0.34 * wooded));
}

void vertex() {
	point = VERTEX;
}

void fragment() {
	float pixel = length(dFdx(point));
	vec2 size = vec2(textureSize(ids, 0));
	float cloud = texture(clouds, point / 1100.0).r;
	float grain = texture(clouds, point / 70.0).r;
	vec2 slope = texture(ridges, point / 520.0).rg * 2.0 - 1.0;
	vec2 ragged = vec2(grain - 0.5, texture(clouds, point.yx / 90.0).r - 0.5) * 14.0;
	vec4 terrain = texture(ground, (point + ragged) / size);
	vec3 around = texture(distances, point / size).rgb;
	vec2 beyond = max(-point, point - size);
	around *= 1.0 - smoothstep(-10.0, 30.0, max(beyond.x, beyond.y));

	Spot spot = survey(point);
	vec4 owner = look_up(spot.province, OWNER);
	vec3 colour;
	if (owner.a < 1.0) {
		float frontier = smoothstep(mix(0.1, -0.05, political), 0.45, around.r);
		colour = land(terrain, owner, frontier, cloud, grain, slope);
		vec4 occupier = look_up(spot.province, OCCUPIER);
		float stripe = smoothstep(-pixel, pixel, (abs(fract((point.x + point.y) / 14.0) - 0.5) - 0.25) * 14.0);
		colour = mix(colour, occupier.rgb, occupier.a * stripe * 0.85);
		colour = mix(colour, GOLD, 0.24 * spot.in_range + 0.25 * spot.selected + 0.14 * float(spot.province == hovered));
		colour = mix(colour, INK, line(spot.same_province, 1.1, pixel) * mix(0.42, 0.24, min(pixel, 1.0)));
		colour = mix(colour, INK, line(spot.same_owner, 2.4, pixel) * 0.78 * float(spot.water < 0.01));
	} else {
		colour = sea(point, around, cloud, grain, pixel);
	}
	colour = mix(colour, INK, line(spot.water, 1.7, pixel) * 0.75);
	colour = mix(colour, GOLD, line(spot.in_range, 2.0, pixel) * 0.9);
	colour = mix(colour, vec3(1.0), line(spot.selected, 2.6, pixel));
	vec2 from_middle = SCREEN_UV - 0.5;
	COLOR = vec4(colour * (1.0 - 0.5 * dot(from_middle, from_middle)), 1.0);
}
