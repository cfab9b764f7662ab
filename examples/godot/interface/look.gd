class_name Look
extends RefCounted
## The colours, fonts and widgets that the interface shares.

const NIGHT := Color("10161f")
const SLATE := Color("243040")
const GOLD := Color("dcb768")
const PAPER := Color("efe7d4")
const FADED := Color("9aa5b1")
const RED := Color("ff8a7a")

## The outline of a shield, two units wide.
const SHIELD: Array[Vector2] = [
	Vector2(-1, -1.1),
	Vector2(1, -1.1),
	Vector2(1, 0.1),
	Vector2(0.85, 0.55),
	Vector2(0.5, 0.95),
	Vector2(0, 1.25),
	Vector2(-0.5, 0.95),
	Vector2(-0.85, 0.55),
	Vector2(-1, 0.1),
]
## The stripes on the countries' shields, as lines through them.
const CHARGES: Array[Array] = [
	[Vector2(-1, 0.55), Vector2(0, -0.35), Vector2(1, 0.55)],
	[Vector2(0, -2), Vector2(0, 2)],
	[Vector2(-2, -2.1), Vector2(2, 1.9)],
	[Vector2(-2, -0.15), Vector2(2, -0.15)],
	[Vector2(-1.2, -0.9), Vector2(0, 0.3), Vector2(1.2, -0.9)],
	[Vector2(2, -2.1), Vector2(-2, 1.9)],
	[Vector2(-2, -0.55), Vector2(0, -0.55), Vector2(0, 0.3), Vector2(2, 0.3)],
	[
		Vector2(-1.2, 0.3),
		Vector2(-0.5, -0.35),
		Vector2(0, 0.15),
		Vector2(0.5, -0.35),
		Vector2(1.2, 0.3)
	],
]


static func serif() -> Font:
	var font := SystemFont.new()
	font.font_names = ["Palatino Linotype", "Palatino", "Georgia", "DejaVu Serif", "serif"]
	font.font_weight = 700
	font.generate_mipmaps = true
	return font


static func box(fill: Color, edge: Color, margin: int, radius: int) -> StyleBoxFlat:
	var style := StyleBoxFlat.new()
	style.bg_color = fill
	style.border_color = edge
	style.set_border_width_all(1 if edge.a > 0 else 0)
	style.set_corner_radius_all(radius)
	style.set_content_margin_all(margin)
	style.content_margin_left = margin + 5
	style.content_margin_right = margin + 5
	return style


static func create_theme() -> Theme:
	var theme := Theme.new()
	theme.default_font_size = 15
	var panel := box(Color(NIGHT, 0.93), Color(GOLD, 0.45), 10, 6)
	panel.shadow_size = 8
	panel.shadow_color = Color(0, 0, 0, 0.3)
	theme.set_stylebox(&"panel", &"PanelContainer", panel)
	var frame := box(SLATE, GOLD, 0, 6)
	frame.set_expand_margin_all(2)
	frame.expand_margin_top = 32
	theme.set_stylebox(&"embedded_border", &"Window", frame)
	theme.set_stylebox(&"panel", &"AcceptDialog", box(NIGHT, Color.TRANSPARENT, 12, 0))
	theme.set_color(&"font_color", &"Label", PAPER)
	theme.set_stylebox(&"panel", &"TooltipPanel", box(NIGHT, GOLD, 8, 4))
	theme.set_color(&"font_color", &"TooltipLabel", PAPER)
	theme.set_stylebox(&"normal", &"Button", box(SLATE, Color(GOLD, 0.2), 5, 4))
	theme.set_stylebox(&"hover", &"Button", box(SLATE.lightened(0.12), Color(GOLD, 0.7), 5, 4))
	theme.set_stylebox(&"pressed", &"Button", box(GOLD.darkened(0.55), GOLD, 5, 4))
	theme.set_stylebox(&"hover_pressed", &"Button", box(GOLD.darkened(0.45), GOLD, 5, 4))
	theme.set_stylebox(&"disabled", &"Button", box(Color(SLATE, 0.4), Color(GOLD, 0.08), 5, 4))
	theme.set_color(&"font_color", &"Button", PAPER)
	theme.set_stylebox(&"normal", &"LineEdit", box(NIGHT, Color(FADED, 0.4), 5, 4))
	theme.set_constant(&"separation", &"BoxContainer", 8)
	theme.set_type_variation(&"Title", &"Label")
	theme.set_font(&"font", &"Title", serif())
	theme.set_font_size(&"font_size", &"Title", 20)
	theme.set_color(&"font_color", &"Title", GOLD)
	theme.set_type_variation(&"Faded", &"Label")
	theme.set_font_size(&"font_size", &"Faded", 13)
	theme.set_color(&"font_color", &"Faded", FADED)
	return theme


static func add_label(parent: Control, text: String = "", style: StringName = &"") -> Label:
	var label := Label.new()
	label.text = text
	label.theme_type_variation = style
	parent.add_child(label)
	return label


static func add_button(parent: Control, text: String, pressed: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.focus_mode = Control.FOCUS_NONE
	button.pressed.connect(pressed)
	parent.add_child(button)
	return button


## A grid of two columns of equal width.
static func add_grid(parent: Control) -> GridContainer:
	var grid := GridContainer.new()
	grid.columns = 2
	grid.child_entered_tree.connect(
		func(cell: Control) -> void: cell.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	)
	parent.add_child(grid)
	return grid


static func clear(parent: Control) -> void:
	for child in parent.get_children():
		parent.remove_child(child)
		child.queue_free()


static func add_box(parent: Control, vertical: bool) -> BoxContainer:
	var container := BoxContainer.new()
	container.vertical = vertical
	parent.add_child(container)
	return container


static func draw_shield(
	item: CanvasItem, at: Vector2, size: float, color: Color, country: int
) -> void:
	var place := Transform2D(0, Vector2.ONE * size, 0, at)
	var outline := place * PackedVector2Array(SHIELD)
	item.draw_colored_polygon(
		place.translated(Vector2(1.5, 2.5)) * PackedVector2Array(SHIELD), Color(0, 0, 0, 0.4)
	)
	item.draw_colored_polygon(outline, color.darkened(0.12))
	var stripe := place * PackedVector2Array(CHARGES[country % CHARGES.size()])
	for band in Geometry2D.offset_polyline(stripe, size * 0.24, Geometry2D.JOIN_MITER):
		for part in Geometry2D.intersect_polygons(band, outline):
			item.draw_colored_polygon(part, PAPER)
			item.draw_polyline(part, PAPER, 0.3, true)
	outline.append(outline[0])
	item.draw_polyline(outline, NIGHT, size * 0.09, true)
