// From KeelMap.create_id_image(true): a pixel is its province's index plus one.
uniform sampler2D ids : filter_nearest;
// A column for each of those numbers, and these rows. map_view.gd fills it.
uniform sampler2D palette : filter_nearest;

const int OWNER = 0; // the owner's colour, and in alpha its id, or 1.0 for water
const int TERRAIN = 1; // the terrain's colour, and in alpha how rugged it is
const int RANGE = 2; // white in the selected army's range
const int OCCUPIER = 3; // the colour of the enemy who holds it, or clear

int province_at(vec2 point) {
	vec2 bytes = texelFetch(ids, clamp(ivec2(floor(point)), ivec2(0), textureSize(ids, 0) - 1), 0).rg * 255.0;
	return int(bytes.x + 0.5) + int(bytes.y + 0.5) * 256;
}

vec4 look_up(int province, int row) {
	return texelFetch(palette, ivec2(province, row), 0);
}

// Spreads samples evenly over a disc of radius 1.
vec2 spiral(int index, int count) {
	float angle = float(index) * 2.39996;
	return vec2(cos(angle), sin(angle)) * sqrt((float(index) + 0.5) / float(count));
}
